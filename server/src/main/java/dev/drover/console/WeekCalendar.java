package dev.drover.console;

import static j2html.TagCreator.div;
import static j2html.TagCreator.p;
import static j2html.TagCreator.tag;
import static j2html.TagCreator.text;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.drover.charts.Chart;
import dev.drover.resources.AutoscalerRules;
import dev.drover.schedule.Starts;
import dev.drover.schedule.TimeZones;
import dev.drover.v1.ScalingSchedule;
import j2html.tags.DomContent;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** A week of windows, a row a day, in the time zone that most of the schedules have. Those that overlap lie one below another. */
final class WeekCalendar {
    private record Bar(String name, int size, int color, Range<Long> time) {}

    private static final int LEFT = 90;
    private static final int WIDTH = 984;
    private static final int TOP = 20;
    private static final int LANE = 20;
    private static final int MOST_LANES = 6;

    /** Of one schedule, so that one which starts every minute is quick to draw. */
    private static final int MOST_STARTS = 200;

    private final List<Bar> bars = new ArrayList<>();
    private final ZoneId zone;
    private final LocalDate monday;
    private final Instant now;
    private boolean cutShort;

    WeekCalendar(SortedMap<String, ScalingSchedule> schedules, Instant now, int weeksOn) {
        this.now = now;
        zone = schedules.values().stream()
                .collect(groupingBy(ScalingSchedule::getTimeZone, TreeMap::new, counting()))
                .entrySet()
                .stream()
                .max(Map.Entry.comparingByValue())
                .map(most -> TimeZones.parse(most.getKey()))
                .orElse(ZoneOffset.UTC);
        monday = LocalDate.ofInstant(now, zone).with(DayOfWeek.MONDAY).plusWeeks(weeksOn);
        int color = 0;
        for (Map.Entry<String, ScalingSchedule> entry : schedules.entrySet()) {
            for (Range<Long> window : entry.getValue().getDisabled()
                    ? Set.<Range<Long>>of()
                    : windows(entry.getValue()).asRanges()) {
                bars.add(new Bar(entry.getKey(), entry.getValue().getMinRequiredReplicas(), color, window));
            }
            color++;
        }
        bars.sort(comparingInt(Bar::size).reversed());
    }

    private long startOf(int day) {
        return monday.plusDays(day).atStartOfDay(zone).toEpochSecond();
    }

    /** In seconds since 1970. Of the starts inside an open window it looks only at one near its end. */
    private RangeSet<Long> windows(ScalingSchedule schedule) {
        Starts starts = AutoscalerRules.starts(schedule);
        int length = schedule.getDurationSec();
        RangeSet<Long> open = TreeRangeSet.create();
        Optional<Instant> start = starts.next(Instant.ofEpochSecond(startOf(0) - length));
        for (int count = 0; start.isPresent() && start.get().getEpochSecond() < startOf(7); count++) {
            if (count == MOST_STARTS) {
                cutShort = true;
                break;
            }
            Instant end = start.get().plusSeconds(length);
            open.add(Range.closedOpen(start.get().getEpochSecond(), end.getEpochSecond()));
            Optional<Instant> next = starts.next(start.get());
            start = next.filter(end::isAfter)
                    .flatMap(_ -> starts.next(end.minusSeconds(61)))
                    .filter(late -> !late.isAfter(end))
                    .or(() -> next);
        }
        return open;
    }

    String title() {
        return "Week of "
                + DateTimeFormatter.ofPattern("d MMMM yyyy", Locale.ENGLISH).format(monday) + ", in " + zone.getId();
    }

    /** By the wall clock, so that the hours line up on a day when the clocks change. */
    private double x(long time, int day) {
        return LEFT
                + (time >= startOf(day + 1)
                        ? WIDTH
                        : LocalTime.ofInstant(Instant.ofEpochSecond(time), zone).toSecondOfDay() / 86_400.0 * WIDTH);
    }

    DomContent draw() {
        List<DomContent> shapes = new ArrayList<>();
        int y = TOP;
        for (int day = 0; day < 7; day++) {
            y = drawDay(day, y, shapes);
        }
        List<DomContent> hours = new ArrayList<>();
        for (int hour = 0; hour <= 24; hour += 3) {
            int x = LEFT + WIDTH * hour / 24;
            hours.add(Chart.shape("line", "grid", "x1", x, "x2", x, "y1", TOP - 4, "y2", y));
            hours.add(Chart.shape("text", "axis", "x", x, "y", 11, "text-anchor", "middle")
                    .with(text("%02d:00".formatted(hour))));
        }
        return div(
                        Chart.shape(
                                        "svg",
                                        "chart",
                                        "viewBox",
                                        "0 0 " + (LEFT + WIDTH + 18) + " " + y,
                                        "role",
                                        "img",
                                        "aria-label",
                                        title())
                                .with(hours)
                                .with(shapes),
                        p("Where windows overlap, the largest counts."
                                        + (cutShort
                                                ? " Only the first " + MOST_STARTS + " windows of a schedule are drawn."
                                                : ""))
                                .withClass("legend"))
                .withClass("table");
    }

    /** Returns where the next day begins. */
    private int drawDay(int day, int top, List<DomContent> shapes) {
        Range<Long> today = Range.closedOpen(startOf(day), startOf(day + 1));
        List<RangeSet<Long>> lanes = new ArrayList<>();
        int hidden = 0;
        for (Bar bar : bars) {
            if (!bar.time().isConnected(today) || bar.time().intersection(today).isEmpty()) {
                continue;
            }
            Range<Long> time = bar.time().intersection(today);
            int lane = Iterables.indexOf(lanes, taken -> !taken.intersects(time));
            if (lane < 0 && lanes.size() == MOST_LANES) {
                hidden++;
                continue;
            }
            if (lane < 0) {
                lane = lanes.size();
                lanes.add(TreeRangeSet.create());
            }
            lanes.get(lane).add(time);
            double x = x(time.lowerEndpoint(), day);
            double width = Math.max(2, x(time.upperEndpoint(), day) - x - 1);
            String words = bar.name() + " · " + bar.size();
            shapes.add(Chart.shape(
                            "rect",
                            Chart.color(bar.color()),
                            "x",
                            x,
                            "y",
                            top + 4 + lane * LANE,
                            "width",
                            width,
                            "height",
                            LANE - 2,
                            "rx",
                            3)
                    .with(tag("title").withText(words)));
            if (width > 6.2 * words.length() + 8) {
                shapes.add(Chart.shape("text", "inside", "x", x + 5, "y", top + 17 + lane * LANE)
                        .with(text(words)));
            }
        }
        int bottom = top + 6 + Math.max(1, lanes.size()) * LANE;
        shapes.add(Chart.shape("line", "grid", "x1", 0, "x2", LEFT + WIDTH, "y1", top, "y2", top));
        shapes.add(Chart.shape("text", "axis", "x", 0, "y", top + 17)
                .with(text(
                        DateTimeFormatter.ofPattern("EEE d MMM", Locale.ENGLISH).format(monday.plusDays(day)))));
        if (hidden > 0) {
            shapes.add(Chart.shape("text", "axis", "x", 0, "y", top + 17 + LANE).with(text("+" + hidden + " smaller")));
        }
        if (today.contains(now.getEpochSecond())) {
            shapes.add(Chart.shape(
                            "rect",
                            "short",
                            "x",
                            x(now.truncatedTo(ChronoUnit.MINUTES).getEpochSecond(), day) - 1,
                            "y",
                            top,
                            "width",
                            2,
                            "height",
                            bottom - top)
                    .with(tag("title").withText("Now")));
        }
        return bottom;
    }
}
