package dev.drover.cli;

import dev.drover.resources.BadInput;
import dev.drover.trace.Trace;
import dev.drover.trace.TraceFormat;
import dev.drover.trace.Utilization;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that give a replay its load. */
final class LoadOptions {
    /** @param size how many instances carried the load, if that was recorded */
    record Load(Optional<Trace> trace, Optional<Trace> size) {}

    @Option(
            names = "--trace",
            paramLabel = "FILE",
            description =
                    "The load: CSV of times and values, or an export of Cloud Monitoring, CloudWatch, Grafana or Prometheus.")
    private @Nullable Path traceFile;

    @Option(
            names = "--utilization",
            paramLabel = "FILE",
            description = "In place of --trace, the group's mean CPU. It needs --size.")
    private @Nullable Path utilizationFile;

    @Option(names = "--size", paramLabel = "FILE|N", description = "How many instances the group had meanwhile.")
    private @Nullable String size;

    @Option(names = "--sum", description = "Adds up the series of --trace or of --size.")
    private boolean sum;

    @Option(
            names = "--column",
            paramLabel = "NAME",
            description = "The column or series of --trace or --utilization, if it has several.")
    private String column = "";

    @Option(names = "--size-column", paramLabel = "NAME", description = "The same for --size.")
    private String sizeColumn = "";

    @Option(
            names = "--time-zone",
            paramLabel = "ZONE",
            description = "Of the times that have no offset: UTC by default.")
    private ZoneId zone = ZoneOffset.UTC;

    @Option(names = "--date-order", paramLabel = "dmy|mdy", description = "If a file leaves it open.")
    private String dateOrder = "";

    @Option(names = "--decimal", paramLabel = ".|,", description = "If a file leaves it open.")
    private String decimal = "";

    Stream<Path> files() {
        return Stream.of(traceFile, utilizationFile, size == null ? null : Terminal.path(size))
                .filter(Objects::nonNull);
    }

    Load read(Consumer<String> remark) throws IOException {
        if ((utilizationFile == null) != (size == null) || (utilizationFile != null && traceFile != null)) {
            throw new BadInput(
                    "Give either --trace with a load, or --utilization with --size. A utilization alone does not say how much work there was.");
        }
        if (utilizationFile != null && size != null) {
            return recorded(utilizationFile, size, remark);
        }
        if (traceFile == null) {
            return new Load(Optional.empty(), Optional.empty());
        }
        Trace trace = read(traceFile, column, sum, remark);
        if (Utilization.isOne(trace)) {
            remark.accept(
                    traceFile
                            + " looks like a utilization, which falls as a group grows, and not like a load. If it is the group's mean, give it as --utilization, with --size.");
        }
        return new Load(Optional.of(trace), Optional.empty());
    }

    private Load recorded(Path file, String sizeGiven, Consumer<String> remark) throws IOException {
        Trace utilization;
        try {
            utilization = read(file, column, false, remark);
        } catch (BadInput e) {
            throw new BadInput(e.getMessage()
                    + (String.valueOf(e.getMessage()).contains("--sum")
                            ? " --utilization takes one series, the mean. To add up each instance's own, give the file as --trace, with --sum and --instance-capacity 1."
                            : ""));
        }
        Trace sizes;
        try {
            sizes = sizeGiven.matches("\\d{1,9}")
                    ? Utilization.constant(Integer.parseInt(sizeGiven), utilization)
                    : read(Terminal.path(sizeGiven), sizeColumn, sum, remark);
        } catch (BadInput e) {
            throw new BadInput(String.valueOf(e.getMessage()).replace("--column", "--size-column"));
        }
        Trace load = Utilization.load(utilization, sizes);
        load.remarks().forEach(text -> remark.accept(file + ": " + text));
        return new Load(Optional.of(load), Optional.of(sizes));
    }

    private Trace read(Path file, String series, boolean addsUp, Consumer<String> remark) throws IOException {
        Trace trace = Trace.read(file, new TraceFormat(zone, series, dateOrder, decimal, addsUp));
        trace.remarks().forEach(text -> remark.accept(file + ": " + text));
        return trace;
    }
}
