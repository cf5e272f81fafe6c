package dev.drover.drivers.remote;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.Lists;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.ZoneReport;
import dev.drover.driver.v1.Disposal;
import dev.drover.driver.v1.DriverNotice;
import dev.drover.driver.v1.DriverOrder;
import dev.drover.driver.v1.RunKey;
import dev.drover.driver.v1.RunSpec;
import dev.drover.state.Ending;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.ZoneRestrictions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The driver interface's values as the protocol's messages, and back. */
final class Wire {
    /** A driver holds each run's properties for as long as it runs, and those of one group are mostly the same. */
    private static final Interner<InstanceProperties> PROPERTIES = Interners.newWeakInterner();

    private Wire() {}

    static RunKey key(Driver.Run run) {
        return RunKey.newBuilder()
                .setGroup(run.group())
                .setPath(run.path())
                .setId(run.id())
                .setIncarnation(run.incarnation())
                .build();
    }

    /** Names become file names, so a driver takes only what a server could have made. */
    static Driver.Run run(RunKey key) {
        if (!key.getPath().matches("projects/[\\w-]+/zones/[\\w-]+/instances/[\\w-]+")
                || !key.getGroup().matches("projects(/[\\w-]+){5}")) {
            throw new IllegalArgumentException(
                    "'" + key.getPath() + "' in '" + key.getGroup() + "' is no instance of a group");
        }
        return new Driver.Run(key.getGroup(), key.getPath(), key.getId(), key.getIncarnation());
    }

    static RunSpec.Builder spec(Driver.Launch launch) {
        return RunSpec.newBuilder()
                .setRun(key(launch.run()))
                .setZone(launch.zone())
                .setProperties(launch.properties())
                .setKeepsData(launch.keepsData())
                .setNeedsData(launch.data() == Driver.Data.REQUIRE);
    }

    static Driver.Launch launch(RunSpec spec) {
        Driver.Data data = spec.getNeedsData()
                ? Driver.Data.REQUIRE
                : spec.getKeepsData() ? Driver.Data.KEEP : Driver.Data.DISCARD;
        InstanceProperties properties = PROPERTIES.intern(spec.getProperties());
        return new Driver.Launch(run(spec.getRun()), spec.getZone(), () -> properties, Instant.now(), data);
    }

    static DriverOrder.Stop stop(Driver.Run run, Duration grace, Ending ending) {
        return DriverOrder.Stop.newBuilder()
                .setRun(key(run))
                .setGraceMillis(grace.toMillis())
                .setDisposal(disposal(ending))
                .setOutdated(ending == Ending.DELETE_AND_SET_DATA_ASIDE)
                .build();
    }

    /** A driver that cannot set data aside must still keep it. */
    private static Disposal.Kind disposal(Ending ending) {
        return ending == Ending.DELETE_AND_SET_DATA_ASIDE
                ? Disposal.Kind.DELETE_BUT_KEEP_DATA
                : Disposal.Kind.valueOf(ending.name());
    }

    static Ending ending(DriverOrder.Stop stop) {
        return stop.getOutdated() ? Ending.DELETE_AND_SET_DATA_ASIDE : ending(stop.getDisposal());
    }

    private static Ending ending(Disposal.Kind disposal) {
        return Ending.valueOf(disposal.name());
    }

    static DriverNotice notice(Driver.Report report) {
        DriverNotice.Builder notice = DriverNotice.newBuilder();
        RunKey run = key(report.run());
        return (switch (report) {
                    case Driver.Started started ->
                        notice.setStarted(DriverNotice.Started.newBuilder()
                                .setRun(run)
                                .setEndpoint(started.endpoint().toBuilder().clearHost())
                                .setProbationMillis(started.probation().toMillis()));
                    case Driver.Exited exited ->
                        notice.setExited(DriverNotice.Exited.newBuilder()
                                .setRun(run)
                                .setWhy(exited.why())
                                .setWithSuccess(exited.withSuccess()));
                    case Driver.Measured measured ->
                        notice.setMeasured(
                                DriverNotice.Measured.newBuilder().setRun(run).setCores(measured.cores()));
                    case Driver.Stopped stopped ->
                        notice.setStopped(
                                DriverNotice.Stopped.newBuilder().setRun(run).setDisposal(disposal(stopped.ending())));
                    case Driver.Suspended _ -> notice.setSuspended(run);
                })
                .build();
    }

    /** Empty for what only the server's own side of a link reports. */
    static Optional<DriverNotice> notice(ZoneReport report) {
        return switch (report) {
            case ZoneReport.Surveyed(
                    List<Driver.Run> runs,
                    Optional<Set<String>> kept,
                    ZoneRestrictions restrictions) -> {
                DriverNotice.Survey.Builder survey = DriverNotice.Survey.newBuilder()
                        .addAllRuns(Lists.transform(runs, Wire::key))
                        .setRestrictions(restrictions);
                kept.ifPresent(
                        names -> survey.setKept(DriverNotice.Kept.newBuilder().addAllNames(names)));
                yield Optional.of(DriverNotice.newBuilder().setSurvey(survey).build());
            }
            case ZoneReport.Fault(String task, String message) ->
                Optional.of(DriverNotice.newBuilder()
                        .setFault(DriverNotice.Fault.newBuilder().setTask(task).setMessage(message))
                        .build());
            case ZoneReport.Nodes _, ZoneReport.Unreachable _ -> Optional.empty();
        };
    }

    /** Empty for a notice about the whole zone, and for a kind of notice that a later version has added. */
    static Optional<Driver.Report> report(DriverNotice notice, String driverHost) {
        DriverNotice.Started started = notice.getStarted();
        DriverNotice.Exited exited = notice.getExited();
        return Optional.ofNullable(
                switch (notice.getNoticeCase()) {
                    case STARTED ->
                        new Driver.Started(
                                run(started.getRun()),
                                started.getEndpoint().getHost().isEmpty()
                                        ? started.getEndpoint().toBuilder()
                                                .setHost(driverHost)
                                                .build()
                                        : started.getEndpoint(),
                                Duration.ofMillis(started.getProbationMillis()));
                    case EXITED -> new Driver.Exited(run(exited.getRun()), exited.getWhy(), exited.getWithSuccess());
                    case MEASURED ->
                        new Driver.Measured(
                                run(notice.getMeasured().getRun()),
                                notice.getMeasured().getCores());
                    case STOPPED ->
                        new Driver.Stopped(
                                run(notice.getStopped().getRun()),
                                ending(notice.getStopped().getDisposal()));
                    case SUSPENDED -> new Driver.Suspended(run(notice.getSuspended()));
                    case SURVEY, FAULT, NOTICE_NOT_SET -> null;
                });
    }
}
