package dev.drover.drivers;

import com.google.common.collect.Maps;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.control.ports.ZoneReport;
import dev.drover.state.Ending;
import dev.drover.terraform.protocol.Launch;
import dev.drover.v1.Endpoint;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;

/** Runs nothing. An instance starts when its zone's boot time has passed, and stops at once. */
public final class SimDriver implements Driver {
    private final DriverContext context;

    public SimDriver(DriverContext context) {
        this.context = context;
    }

    /** An emulator simulates every kind. */
    public static Map<Zone.Driver, Driver> forEveryZone(DriverContext context) {
        return Maps.toMap(EnumSet.allOf(Zone.Driver.class), _ -> new SimDriver(context));
    }

    @Override
    public void attach(Zone zone) {
        context.report(zone.getName(), new ZoneReport.Surveyed(List.of()));
    }

    @Override
    public void start(Launch launch) {
        Instant booted = launch.requestedAt().plusSeconds(launch.zone().getBootTimeSec());
        context.reportAt(booted, new Started(launch.run(), Endpoint.getDefaultInstance(), Duration.ZERO));
    }

    @Override
    public void suspend(Launch launch) {
        context.report(new Suspended(launch.run()));
    }

    @Override
    public void stop(Run run, Duration grace, Ending ending) {
        context.report(new Stopped(run, ending));
    }

    /** Nothing runs, so there is nothing to measure. */
    @Override
    public void measure(List<Run> runs) {}

    @Override
    public String output(Launch launch) {
        return "";
    }

    @Override
    public void close() {}
}
