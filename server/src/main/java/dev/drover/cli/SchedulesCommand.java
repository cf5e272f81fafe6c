package dev.drover.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import dev.drover.cli.Output.Column;
import dev.drover.resources.ScheduleEdits;
import dev.drover.resources.SchedulePreview;
import dev.drover.resources.Spans;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.Explanation;
import dev.drover.v1.ScalingSchedule;
import dev.drover.v1.ScheduleStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "schedules",
        description = "A group's scaling schedules.",
        footer = {
            "%nExamples:",
            "  drover schedules create web day --cron '0 7 * * Mon-Fri' --duration 12h \\",
            "      --min-instances 6 --time-zone America/New_York",
            "  drover schedules preview web day",
            "  drover schedules preview --cron '0 9 1 * *' --duration 2h"
        })
final class SchedulesCommand {
    private record Row(
            String name,
            String state,
            String schedule,
            String timeZone,
            int durationSec,
            int minRequiredReplicas,
            String lastStartTime,
            String nextStartTime,
            String description) {}

    private static final int MOST_PREVIEWED = 1000;
    private static final List<Column<Row>> COLUMNS = List.of(
            new Column<>("NAME", Row::name),
            new Column<>("STATE", Row::state),
            new Column<>("INSTANCES", Row::minRequiredReplicas),
            new Column<>("CRON", Row::schedule),
            new Column<>("TIME_ZONE", Row::timeZone),
            new Column<>("DURATION", row -> Spans.exactly(Duration.ofSeconds(row.durationSec()))),
            new Column<>("LAST_START", row -> row.lastStartTime().replace(".000", "")),
            new Column<>("NEXT_START", row -> row.nextStartTime().replace(".000", "")),
            new Column<>("DESCRIPTION", Row::description));

    /** A schedule's fields, of which only those that are given are set. */
    static final class Settings {
        private final ScalingSchedule.Builder schedule = ScalingSchedule.newBuilder();

        @Option(
                names = {"--cron", "--schedule"},
                paramLabel = "TEXT",
                description = "When each window starts.")
        void cron(String text) {
            schedule.setSchedule(text);
        }

        @Option(names = "--duration", paramLabel = "SPAN", description = "How long each lasts, such as 8h30m.")
        void duration(Duration span) {
            schedule.setDurationSec(com.google.common.primitives.Ints.saturatedCast(span.toSeconds()));
        }

        @Option(
                names = {"--min-instances", "--min-required-replicas"},
                paramLabel = "N",
                description = "The fewest instances inside one.")
        void instances(int count) {
            schedule.setMinRequiredReplicas(count);
        }

        @Option(names = "--time-zone", paramLabel = "ZONE", description = "UTC for a new schedule.")
        void zone(String name) {
            schedule.setTimeZone(name);
        }

        @Option(names = "--description", paramLabel = "TEXT", description = "Free text.")
        void description(String text) {
            schedule.setDescription(text);
        }
    }

    private static void show(Autoscaler autoscaler, Predicate<String> wanted, Output output) {
        output.records(
                new TreeMap<>(autoscaler.getAutoscalingPolicy().getScalingSchedulesMap())
                        .entrySet().stream()
                                .filter(entry -> wanted.test(entry.getKey()))
                                .map(entry -> {
                                    ScalingSchedule schedule = entry.getValue();
                                    ScheduleStatus status = autoscaler.getScalingScheduleStatusOrDefault(
                                            entry.getKey(), ScheduleStatus.getDefaultInstance());
                                    return new Row(
                                            entry.getKey(),
                                            status.getState().name(),
                                            schedule.getSchedule(),
                                            schedule.getTimeZone(),
                                            schedule.getDurationSec(),
                                            schedule.getMinRequiredReplicas(),
                                            status.getLastStartTime(),
                                            status.getNextStartTime(),
                                            schedule.getDescription());
                                })
                                .toList(),
                COLUMNS);
    }

    private static void edit(GroupArgument group, String name, Output output, UnaryOperator<Autoscaler> edit) {
        group.editAutoscaler(edit, edited -> show(edited, name::equals, output));
    }

    @Command(name = "list", description = "Lists them, with their state and their last and next starts.")
    void list(@Mixin GroupArgument group, @Mixin Output output) {
        group.explain((_, explanation) -> show(explanation.getAutoscaler(), _ -> true, output));
    }

    @Command(name = "create", description = "Adds one. It needs --cron, --duration and --min-instances.")
    void create(
            @Mixin GroupArgument group,
            @Parameters(index = "1", paramLabel = "NAME") String name,
            @Mixin Settings settings,
            @Mixin Output output) {
        ScalingSchedule schedule = settings.schedule.build();
        if (!schedule.hasSchedule() || !schedule.hasDurationSec() || !schedule.hasMinRequiredReplicas()) {
            throw new CommandFailure(
                    CommandLine.ExitCode.USAGE, "A new schedule needs --cron, --duration and --min-instances.");
        }
        edit(group, name, output, autoscaler -> ScheduleEdits.add(autoscaler, name, schedule));
    }

    @Command(name = "update", description = "Changes the settings that are given.")
    void update(
            @Mixin GroupArgument group,
            @Parameters(index = "1", paramLabel = "NAME") String name,
            @Mixin Settings settings,
            @Mixin Output output) {
        edit(group, name, output, autoscaler -> ScheduleEdits.change(autoscaler, name, settings.schedule.build()));
    }

    @Command(name = "disable", description = "Keeps one without acting on it.")
    void disable(
            @Mixin GroupArgument group,
            @Parameters(index = "1", paramLabel = "NAME") String name,
            @Mixin Output output) {
        edit(group, name, output, autoscaler -> ScheduleEdits.setDisabled(autoscaler, name, true));
    }

    @Command(name = "enable", description = "Acts on one again.")
    void enable(
            @Mixin GroupArgument group,
            @Parameters(index = "1", paramLabel = "NAME") String name,
            @Mixin Output output) {
        edit(group, name, output, autoscaler -> ScheduleEdits.setDisabled(autoscaler, name, false));
    }

    @Command(name = "delete", description = "Removes one, unless it is the autoscaler's last signal.")
    void delete(
            @Mixin GroupArgument group,
            @Parameters(index = "1", paramLabel = "NAME") String name,
            @Mixin Output output) {
        group.editAutoscaler(
                autoscaler -> ScheduleEdits.remove(autoscaler, name),
                _ -> output.result(Map.of("deleted", name), "Deleted " + name + "."));
    }

    @Command(
            name = "preview",
            description =
                    "Shows the next windows of a group's schedule as the options would change it, or of --cron alone, which needs no server.")
    void preview(
            @Parameters(index = "0", arity = "0..1", paramLabel = "GROUP") @Nullable String group,
            @Parameters(index = "1", arity = "0..1", paramLabel = "NAME") @Nullable String name,
            @Option(names = "--count", paramLabel = "N", defaultValue = "5", description = "5 by default.") int count,
            @Mixin Settings settings,
            @Mixin Remote remote,
            @Mixin Output output) {
        ScalingSchedule given = settings.schedule.build();
        if ((name == null && !given.hasSchedule()) || count < 1 || count > MOST_PREVIEWED) {
            throw new CommandFailure(
                    CommandLine.ExitCode.USAGE,
                    "Give GROUP and NAME, or --cron; and a --count from 1 to " + MOST_PREVIEWED + ".");
        }
        Explanation explanation = group == null
                ? Explanation.newBuilder().setNow(Instant.now().toString()).build()
                : remote.ask(server -> server.explainGroup(remote.groupPath(server, group)));
        ScalingSchedule.Builder schedule = name == null
                ? ScalingSchedule.newBuilder().setDurationSec(3600).setMinRequiredReplicas(0)
                : ScheduleEdits.get(explanation.getAutoscaler(), name).toBuilder();
        int maximum = explanation.hasAutoscaler()
                ? explanation.getAutoscaler().getAutoscalingPolicy().getMaxNumReplicas()
                : Integer.MAX_VALUE;
        SchedulePreview preview = SchedulePreview.of(
                requireNonNullElse(name, "new"),
                schedule.mergeFrom(given).build(),
                maximum,
                Instant.parse(explanation.getNow()),
                count);
        output.result(
                ImmutableMap.of("windows", preview.windows(), "warnings", preview.warnings()),
                Stream.concat(
                                preview.windows().stream()
                                        .map(window ->
                                                window.words() + (window.note().isEmpty() ? "" : ": " + window.note())),
                                preview.warnings().stream().map(warning -> "Warning: " + Output.printable(warning)))
                        .collect(joining("\n")));
    }
}
