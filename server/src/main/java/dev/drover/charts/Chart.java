package dev.drover.charts;

import static j2html.TagCreator.tag;
import static j2html.TagCreator.text;

import dev.drover.resources.Numbers;
import dev.drover.resources.Spans;
import j2html.tags.ContainerTag;
import j2html.tags.DomContent;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An SVG plot of values over a stretch of time. Times are milliseconds since 1970. */
public final class Chart {
    public static final int COLUMNS = 1000;

    private static final int COLORS = 6;
    private static final int LEFT = 56;
    private static final int TOP = 18;
    private static final int BELOW = 22;
    private static final List<Duration> TICKS = Stream.of(
                    "5m", "15m", "1h", "3h", "6h", "12h", "1d", "2d", "7d", "14d", "28d", "91d", "364d", "3640d")
            .map(span -> Spans.parse(span).orElseThrow())
            .toList();

    private final long from;
    private final long to;
    private final int height;
    private final double gridStep;
    private final double top;
    private final List<DomContent> shapes = new ArrayList<>();

    public Chart(long from, long to, double largest, int height) {
        this.from = from;
        this.to = to;
        this.height = height;
        double magnitude = Math.pow(10, Math.floor(Math.log10(Math.max(largest, 4) / 4)));
        gridStep = DoubleStream.of(1, 2, 5, 10)
                .map(factor -> factor * magnitude)
                .filter(step -> step * 5 >= largest)
                .findFirst()
                .orElseThrow();
        top = Math.max(1, Math.ceil(largest / gridStep)) * gridStep;
    }

    private double x(long time) {
        return LEFT + (double) (Math.clamp(time, from, to) - from) / (to - from) * COLUMNS;
    }

    private double y(double value) {
        return TOP + height * (1 - value / top);
    }

    private static String number(double value) {
        return Double.toString(Math.round(value * 10) / 10.0);
    }

    /** The style of a chart's nth zone. */
    public static String color(int index) {
        return "zone" + index % COLORS;
    }

    /** An entry of a legend. */
    public static DomContent key(String style, String name) {
        return j2html.TagCreator.span(j2html.TagCreator.i().withClass(style), text(name));
    }

    /** @param attributes names and values in turn */
    public static ContainerTag<?> shape(String name, String style, Object... attributes) {
        ContainerTag<?> shape = tag(name);
        shape.attr("class", style);
        for (int i = 0; i < attributes.length; i += 2) {
            shape.attr(
                    (String) attributes[i],
                    attributes[i + 1] instanceof Double value ? number(value) : attributes[i + 1]);
        }
        return shape;
    }

    private void add(ContainerTag<?> shape, String tip) {
        shapes.add(shape.with(tag("title").withText(tip)));
    }

    public void band(long start, long end, String style, String name, boolean labelled) {
        if (end >= from && start <= to) {
            add(
                    shape(
                            "rect",
                            style,
                            "x",
                            x(start),
                            "y",
                            TOP,
                            "width",
                            Math.max(1.5, x(end) - x(start)),
                            "height",
                            height),
                    name);
            if (labelled) {
                boolean late = x(start) > COLUMNS * 0.85;
                shapes.add(shape(
                                "text",
                                style + "-label",
                                "x",
                                late ? x(end) : x(start),
                                "y",
                                TOP - 5,
                                "text-anchor",
                                late ? "end" : "start")
                        .with(text(name)));
            }
        }
    }

    public void mark(long time, String tip) {
        add(shape("rect", "resize", "x", x(time) - 1.5, "y", TOP + height - 5, "width", 3, "height", 5), tip);
    }

    /** One value for each column, or NaN before the first and after the last. An area is filled down to 0. */
    public void plot(double[] values, String style, boolean area) {
        int[] columns = IntStream.range(0, COLUMNS)
                .filter(i -> !Double.isNaN(values[i]))
                .toArray();
        if (columns.length == 0) {
            return;
        }
        StringBuilder path =
                new StringBuilder("M" + (LEFT + columns[0]) + " " + number(y(area ? 0 : values[columns[0]])));
        for (int i : columns) {
            if (i == columns[0] || values[i] != values[i - 1]) {
                path.append('H').append(LEFT + i).append('V').append(number(y(values[i])));
            }
        }
        shapes.add(shape(
                "path",
                style,
                "d",
                path + "H" + (LEFT + columns[columns.length - 1] + 1) + (area ? "V" + number(y(0)) + "Z" : "")));
    }

    public DomContent draw(String description) {
        List<DomContent> axes = new ArrayList<>();
        for (int i = 0; i * gridStep <= top; i++) {
            double y = y(i * gridStep);
            axes.add(shape("line", "grid", "x1", LEFT, "x2", LEFT + COLUMNS, "y1", y, "y2", y));
            axes.add(shape("text", "axis", "x", LEFT - 6, "y", y + 4, "text-anchor", "end")
                    .with(text(Numbers.show(i * gridStep))));
        }
        long tick = TICKS.stream()
                .mapToLong(Duration::toMillis)
                .filter(step -> step * 9 >= to - from)
                .findFirst()
                .orElse(to - from);
        DateTimeFormatter label = DateTimeFormatter.ofPattern(
                        tick < Duration.ofDays(1).toMillis()
                                ? "EEE d HH:mm"
                                : tick < Duration.ofDays(7).toMillis() ? "EEE d MMM" : "d MMM yyyy",
                        Locale.ENGLISH)
                .withZone(ZoneOffset.UTC);
        for (long time = Math.ceilDiv(from, tick) * tick; time <= to; time += tick) {
            axes.add(shape("line", "grid", "x1", x(time), "x2", x(time), "y1", TOP, "y2", TOP + height + 4));
            axes.add(shape("text", "axis", "x", x(time), "y", TOP + height + 17, "text-anchor", "middle")
                    .with(text(label.format(Instant.ofEpochMilli(time)))));
        }
        return shape(
                        "svg",
                        "chart",
                        "viewBox",
                        "0 0 " + (LEFT + COLUMNS + 36) + " " + (TOP + height + BELOW),
                        "role",
                        "img",
                        "aria-label",
                        description)
                .with(axes)
                .with(shapes);
    }
}
