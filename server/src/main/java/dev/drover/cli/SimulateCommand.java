package dev.drover.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import dev.drover.cli.Output.Column;
import dev.drover.plan.PlanFile;
import dev.drover.resources.BadInput;
import dev.drover.resources.Numbers;
import dev.drover.simulate.Fault;
import dev.drover.simulate.Replay;
import dev.drover.simulate.Report;
import dev.drover.simulate.Scenario;
import dev.drover.simulate.Simulation;
import dev.drover.trace.Trace;
import dev.drover.trace.TraceFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "simulate",
        description =
                "Replays plans over recorded load, with the server's own decisions on a virtual clock. It needs no server.",
        sortOptions = false,
        footer = {
            "%nExamples:",
            "  drover simulate a.json b.json --trace load.csv --instance-capacity 500 \\",
            "      --boot 10m --warm-up 21d --html report.html",
            "  drover simulate plan.json --from 2027-03-08T00:00:00Z --for 14d"
        })
final class SimulateCommand implements Callable<Integer> {
    private static final Duration LONGEST_RUN = Duration.ofDays(20 * 366);
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(3);

    @Parameters(arity = "1..*", paramLabel = "PLAN_JSON", description = PlanOptions.FILE)
    private List<Path> files = new ArrayList<>();

    @Option(
            names = "--trace",
            paramLabel = "FILE",
            description = "The load: CSV of times and values, or a Prometheus range query's JSON.")
    private @Nullable Path traceFile;

    @Option(
            names = "--instance-capacity",
            paramLabel = "N",
            description = "The load that one instance serves when fully used.")
    private @Nullable Double capacity;

    @Option(
            names = "--boot",
            paramLabel = "SPAN",
            description = "How long an instance takes to start serving: by default its zone's time, or 0.")
    private @Nullable Duration boot;

    @Option(names = "--price", paramLabel = "AMOUNT", description = "Of one instance-hour: 0 by default.")
    private double price;

    @Option(names = "--from", paramLabel = "INSTANT", description = "By default the trace's start.")
    private @Nullable Instant from;

    @Option(
            names = "--to",
            paramLabel = "INSTANT",
            description = "By default the trace's end, or with no trace 7 days on.")
    private @Nullable Instant to;

    @Option(names = "--for", paramLabel = "SPAN", description = "In place of --to.")
    private @Nullable Duration length;

    @Option(names = "--warm-up", paramLabel = "SPAN", description = "Leaves the start unscored.")
    private Duration warmUp = Duration.ZERO;

    @Option(
            names = "--fault",
            paramLabel = "KIND[:ZONE]@START[/LENGTH]",
            description =
                    "zone-down, stockout, preemption or metric-outage. START is an instant, or a span into the run.")
    private List<String> faults = new ArrayList<>();

    @Option(
            names = "--group",
            paramLabel = "GROUP",
            description = "By its address or name: by default all, each under the whole load.")
    private Set<String> groups = new TreeSet<>();

    @Option(
            names = "--signal",
            paramLabel = "SIGNAL",
            description =
                    "What reads the trace: cpu, requests or a metric's name; by default the first of those that a group has.")
    private String signal = "";

    @Option(names = "--html", paramLabel = "FILE", description = "Also writes a report with charts.")
    private @Nullable Path html;

    @Mixin
    private final Thresholds thresholds = new Thresholds();

    @Option(
            names = "--time-zone",
            paramLabel = "ZONE",
            description = "Of the trace's times that have no offset: UTC by default.")
    private ZoneId zone = ZoneOffset.UTC;

    @Option(
            names = "--column",
            paramLabel = "NAME",
            description = "The trace's column with the load, if it has several.")
    private String column = "";

    @Option(names = "--date-order", paramLabel = "dmy|mdy", description = "If the trace leaves it open.")
    private String dateOrder = "";

    @Option(names = "--decimal", paramLabel = ".|,", description = "If the trace leaves it open.")
    private String decimal = "";

    @Mixin
    private final PlanOptions plans = new PlanOptions();

    @Mixin
    private final Output output = new Output();

    private long reportedAtNanos = System.nanoTime();

    @Override
    public Integer call() throws IOException {
        checkOptions();
        List<PlanFile> read = plans.readAll(files);
        Scenario scenario = scenario();
        List<Simulation> simulations = IntStream.range(0, files.size())
                .mapToObj(i -> new Simulation(files.get(i).toString(), read.get(i), scenario))
                .toList();
        for (String group : groups) {
            if (simulations.stream().noneMatch(simulation -> simulation.covers(group))) {
                throw new BadInput("Invalid --group '" + group + "': no plan has it. Give a group's address or name.");
            }
        }
        List<Replay> replays = new ArrayList<>();
        for (int i = 0; i < files.size(); i++) {
            Path file = files.get(i);
            simulations.get(i).remarks().forEach(SimulateCommand::remark);
            replays.addAll(simulations.get(i).run(share -> showProgress(file, share)));
        }
        List<Replay.Score> scores = replays.stream().map(Replay::score).toList();
        output.records(scores, columns(scores));
        if (html != null) {
            Files.writeString(html, Report.of(replays, scenario));
        }
        List<String> exceeded = thresholds.exceededBy(scores);
        exceeded.forEach(SimulateCommand::remark);
        return exceeded.isEmpty() ? 0 : 1;
    }

    private void checkOptions() {
        if (to != null && length != null) {
            throw new BadInput("--to and --for both end the run. Give one of them.");
        }
        if (thresholds.limitsCost() && price == 0) {
            throw new BadInput("--max-cost cannot be exceeded while instances are free. Give --price too.");
        }
        if (html != null && !Files.isDirectory(html.toAbsolutePath().resolveSibling("."))) {
            throw new BadInput("The folder of --html " + html + " does not exist. Create it, or give another file.");
        }
        if ((capacity != null && !(capacity > 0 && Double.isFinite(capacity)))
                || !(price >= 0 && Double.isFinite(price))) {
            throw new BadInput("Give --instance-capacity a number above 0, and --price one of 0 or more.");
        }
        if (html != null
                && Stream.concat(files.stream(), Stream.ofNullable(traceFile))
                        .anyMatch(input -> input.toAbsolutePath()
                                .normalize()
                                .equals(requireNonNull(html).toAbsolutePath().normalize()))) {
            throw new BadInput("--html " + html + " would overwrite an input. Give another file.");
        }
    }

    private Scenario scenario() throws IOException {
        Optional<Trace> trace = traceFile == null
                ? Optional.empty()
                : Optional.of(Trace.read(traceFile, new TraceFormat(zone, column, dateOrder, decimal)));
        trace.ifPresent(read -> read.remarks().forEach(text -> remark(traceFile + ": " + text)));
        Optional<Instant> first = trace.map(read -> Instant.ofEpochMilli(read.time(0)));
        Optional<Instant> last = trace.map(read -> Instant.ofEpochMilli(read.time(read.size() - 1)));
        Instant start = Optional.ofNullable(from)
                .or(() -> first)
                .orElseThrow(() -> new BadInput("Give --trace FILE, or for schedules alone --from INSTANT."))
                .truncatedTo(ChronoUnit.MILLIS);
        Instant end =
                to != null ? to : length != null ? start.plus(length) : last.orElse(start.plus(Duration.ofDays(7)));
        if (start.isBefore(first.orElse(start)) || start.isAfter(last.orElse(start))) {
            throw new BadInput("--from " + start + " lies outside the trace, which lasts from " + first.orElseThrow()
                    + " to " + last.orElseThrow() + ".");
        }
        if (!start.plus(warmUp).isBefore(end) || end.isAfter(start.plus(LONGEST_RUN))) {
            throw new BadInput("The run lasts from " + start + " to " + end
                    + ". It must be longer than its --warm-up, and at most 20 years.");
        }
        last.filter(end::isAfter)
                .ifPresent(
                        time -> remark("The trace ends at " + time + ", so its last value holds until " + end + "."));
        return new Scenario(
                trace,
                start,
                end,
                warmUp,
                capacity == null ? OptionalDouble.empty() : OptionalDouble.of(capacity),
                Optional.ofNullable(boot),
                price,
                signal,
                groups,
                faults.stream().map(text -> Fault.parse(text, start, end)).toList(),
                html != null);
    }

    private static List<Column<Replay.Score>> columns(List<Replay.Score> scores) {
        List<Column<Replay.Score>> columns = new ArrayList<>(
                List.of(new Column<>("PLAN", Replay.Score::plan), new Column<>("GROUP", Replay.Score::group)));
        Report.MEASURES.forEach(measure -> columns.add(new Column<>(
                Ascii.toUpperCase(measure.title()),
                score -> (Numbers.show(measure.of().applyAsDouble(score)) + " "
                                + Report.comparison(score, scores, measure))
                        .strip())));
        return columns;
    }

    private void showProgress(Path file, double share) {
        if (System.nanoTime() - reportedAtNanos > PROGRESS_INTERVAL.toNanos()) {
            reportedAtNanos = System.nanoTime();
            remark(file + ": " + (int) (100 * share) + "% done");
        }
    }

    private static void remark(String text) {
        Terminal.get().err().println("drover: " + Output.printable(text));
    }
}
