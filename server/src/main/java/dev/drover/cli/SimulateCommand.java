package dev.drover.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import dev.drover.plan.PlanFile;
import dev.drover.resources.BadInput;
import dev.drover.simulate.CostChange;
import dev.drover.simulate.Fault;
import dev.drover.simulate.PerMachine;
import dev.drover.simulate.Replay;
import dev.drover.simulate.Report;
import dev.drover.simulate.Scenario;
import dev.drover.simulate.Simulation;
import dev.drover.simulate.Yardstick;
import dev.drover.trace.Trace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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
            "  drover simulate old/ new/ --utilization cpu.json --size size.json",
            "  drover simulate a.json b.json --trace load.csv --instance-capacity 500 \\",
            "      --boot 10m --warm-up 21d --html report.html",
            "  drover simulate plan.json --from 2027-03-08T00:00:00Z --for 14d"
        })
final class SimulateCommand implements Callable<Integer> {
    private static final Duration LONGEST_RUN = Duration.ofDays(20 * 366);
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(3);

    @Parameters(arity = "1..*", paramLabel = "CONFIG", description = PlanOptions.FILE)
    private List<Path> files = new ArrayList<>();

    @Mixin
    private final LoadOptions loads = new LoadOptions();

    @Option(
            names = "--instance-capacity",
            paramLabel = "[TYPE=]N",
            description =
                    "The load that one instance of the first group serves when fully used. Other machine types follow by their vCPUs, unless they are named.")
    private List<String> capacities = new ArrayList<>();

    @Option(
            names = "--overload-at",
            paramLabel = "SHARE",
            description = "The utilization above which a group is overloaded, as 0.9 or 90%%: 1 by default.")
    private String overloadAt = "1";

    @Option(
            names = "--boot",
            paramLabel = "SPAN",
            description = "How long an instance takes to start serving: by default its zone's time, or 0.")
    private @Nullable Duration boot;

    @Option(
            names = "--price",
            paramLabel = "[TYPE=]AMOUNT",
            description = "Of one instance-hour, by machine type as the capacity is: 0 by default.")
    private List<String> prices = new ArrayList<>();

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

    @Mixin
    private final PlanOptions plans = new PlanOptions();

    @Mixin
    private final ReportFormat format = new ReportFormat();

    private final List<String> remarks = new ArrayList<>();

    private long reportedAtNanos = System.nanoTime();

    @Override
    public Integer call() throws IOException, InterruptedException {
        checkOptions();
        Scenario scenario = scenario(price());
        List<PlanFile> read = plans.readAll(files);
        Yardstick yardstick = new Yardstick(scenario);
        List<Simulation> simulations = IntStream.range(0, files.size())
                .mapToObj(i -> new Simulation(files.get(i).toString(), read.get(i), scenario, yardstick))
                .toList();
        for (String group : groups) {
            if (simulations.stream().noneMatch(simulation -> simulation.covers(group))) {
                throw new BadInput("Invalid --group '" + group + "': no plan has it. Give a group's address or name.");
            }
        }
        yardstick.remarks().forEach(this::remark);
        reportedAtNanos = System.nanoTime();
        List<List<Replay>> rows = new ArrayList<>();
        scenario.recordedSize()
                .ifPresent(size -> rows.add(
                        List.of(simulations.getFirst().recorded(scenario.trace().orElseThrow(), size))));
        for (int i = 0; i < files.size(); i++) {
            Path file = files.get(i);
            simulations.get(i).remarks().forEach(this::remark);
            rows.add(simulations.get(i).run(share -> showProgress(file, share)));
        }
        int firstJudged = rows.size() - Math.max(1, files.size() - 1);
        List<Replay> baseline = firstJudged == 0 ? List.of() : rows.get(firstJudged - 1);
        List<List<Replay>> judged = rows.subList(firstJudged, rows.size());
        List<CostChange> changes = baseline.isEmpty()
                ? List.of()
                : judged.stream().map(plan -> CostChange.of(baseline, plan)).toList();
        List<String> exceeded = thresholds.exceededBy(
                judged.stream().flatMap(List::stream).map(Replay::score).toList(), changes);
        List<Replay> replays = rows.stream().flatMap(List::stream).toList();
        ScoreReport.print(format, replays.stream().map(Replay::score).toList(), scenario, changes, exceeded, remarks);
        if (html != null) {
            Files.writeString(html, Report.of(replays, scenario));
        }
        exceeded.forEach(SimulateCommand::say);
        return exceeded.isEmpty() ? 0 : 1;
    }

    private void checkOptions() {
        if (to != null && length != null) {
            throw new BadInput("--to and --for both end the run. Give one of them.");
        }
        if (html != null && !Files.isDirectory(html.toAbsolutePath().resolveSibling("."))) {
            throw new BadInput("The folder of --html " + html + " does not exist. Create it, or give another file.");
        }

        if (html != null
                && Stream.concat(files.stream(), loads.files())
                        .anyMatch(input -> input.toAbsolutePath()
                                .normalize()
                                .equals(requireNonNull(html).toAbsolutePath().normalize()))) {
            throw new BadInput("--html " + html + " would overwrite an input. Give another file.");
        }
    }

    private Scenario scenario(PerMachine price) throws IOException {
        LoadOptions.Load load = loads.read(this::remark);
        thresholds.check(files.size() > 1 || load.size().isPresent());
        Optional<Trace> trace = load.trace();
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
                load.size(),
                start,
                end,
                warmUp,
                capacity(load),
                overloadShare(),
                Optional.ofNullable(boot),
                price,
                signal,
                groups,
                faults.stream().map(text -> Fault.parse(text, start, end)).toList(),
                html != null);
    }

    /** A recorded utilization makes a load whose unit is one instance of the first group. */
    private PerMachine capacity(LoadOptions.Load load) {
        PerMachine capacity = PerMachine.parse("--instance-capacity", capacities);
        if (capacity.given().containsValue(0.0)) {
            throw new BadInput("Invalid --instance-capacity '0'. Give a number above 0.");
        }
        if (load.size().isEmpty()) {
            return capacity;
        }
        if (capacity.given().containsKey("")) {
            throw new BadInput(
                    "With --utilization, an instance of the first plan has the capacity 1. Leave --instance-capacity out, or give it for another machine type, as in c3-standard-4=1.3.");
        }
        return new PerMachine(ImmutableMap.<String, Double>builder()
                .put("", 1.0)
                .putAll(capacity.given())
                .buildOrThrow());
    }

    private PerMachine price() {
        PerMachine price = PerMachine.parse("--price", prices);
        if (thresholds.limitsCost() && price.given().values().stream().allMatch(amount -> amount == 0)) {
            throw new BadInput("--max-cost cannot be exceeded while instances are free. Give --price too.");
        }
        return price;
    }

    private double overloadShare() {
        Double number = com.google.common.primitives.Doubles.tryParse(overloadAt.replaceFirst("%$", "e-2"));
        if (number == null || !(number > 0 && number <= 1)) {
            throw new BadInput("Invalid --overload-at '" + overloadAt
                    + "'. Give a share above 0 and up to 1, such as 0.9 or 90%.");
        }
        return number;
    }

    private void showProgress(Path file, double share) {
        if (System.nanoTime() - reportedAtNanos > PROGRESS_INTERVAL.toNanos()) {
            reportedAtNanos = System.nanoTime();
            say(file + ": " + (int) (100 * share) + "% done");
        }
    }

    private void remark(String text) {
        remarks.add(text);
        say(text);
    }

    private static void say(String text) {
        Terminal.get().err().println("drover: " + Output.printable(text));
    }
}
