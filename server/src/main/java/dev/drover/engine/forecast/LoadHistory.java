package dev.drover.engine.forecast;

import com.google.common.base.Suppliers;
import dev.drover.state.LoadDay;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A group's mean load in each five-minute slot of the last three weeks. Slots and days count from 1970. */
public final class LoadHistory {
    static final long SLOT_MILLIS = Duration.ofMinutes(5).toMillis();
    static final int DAY = 288;

    /** Three weeks before today, and today. */
    public static final int DAYS = 22;

    /** A stored day. It is unpacked once, since forecasts read each slot hundreds of times. */
    public static final class Day {
        private static final Day UNKNOWN = new Day(LoadDay.getDefaultInstance());

        private final LoadDay row;
        private final Supplier<float[]> loads = Suppliers.memoize(this::unpack);

        public Day(LoadDay row) {
            this.row = row;
        }

        private float[] unpack() {
            float[] all = new float[DAY];
            for (int i = 0; i < DAY; i++) {
                all[i] = i < row.getLoadsCount() ? row.getLoads(i) : Float.NaN;
            }
            return all;
        }
    }

    private final Map<Long, Day> stored;
    private final long firstDay;
    private final long firstSlot;
    private final Map<Long, Day> edited = new TreeMap<>();
    private final float[] @Nullable [] read = new float[DAYS][];

    public LoadHistory(Map<Long, Day> stored, long now) {
        this.stored = stored;
        firstDay = Math.floorDiv(slot(now), DAY) - DAYS + 1;
        firstSlot = firstDay * DAY;
    }

    static long slot(long time) {
        return Math.floorDiv(time, SLOT_MILLIS);
    }

    public long firstDay() {
        return firstDay;
    }

    /** NaN if nothing is known. */
    double at(long slot) {
        long offset = slot - firstSlot;
        return offset < 0 || offset >= (long) DAYS * DAY ? Double.NaN : atOffset((int) offset);
    }

    private float atOffset(int offset) {
        float[] loads = read[offset / DAY];
        return (loads != null ? loads : read(offset / DAY))[offset % DAY];
    }

    private float[] read(int index) {
        float[] loads = day(firstDay + index).loads.get();
        read[index] = loads;
        return loads;
    }

    /** Of the loads that are known. */
    DoubleSummaryStatistics statisticsBefore(long end) {
        DoubleSummaryStatistics known = new DoubleSummaryStatistics();
        for (long slot = firstSlot; slot < end; slot++) {
            double load = at(slot);
            if (!Double.isNaN(load)) {
                known.accept(load);
            }
        }
        return known;
    }

    private Day day(long number) {
        return edited.getOrDefault(number, stored.getOrDefault(number, Day.UNKNOWN));
    }

    /** Gives the slots from one up to another a load, and forgets any that follow on their day. */
    void fill(long from, long to, double load) {
        for (long slot = Math.max(from, firstSlot); slot < to; ) {
            int index = (int) (slot - firstSlot) / DAY;
            int start = (int) (slot - firstSlot) % DAY;
            int end = (int) Math.min(DAY, start + to - slot);
            LoadDay before = day(firstDay + index).row;
            LoadDay.Builder day = before.getLoadsCount() <= start
                    ? before.toBuilder()
                    : LoadDay.newBuilder().addAllLoads(before.getLoadsList().subList(0, start));
            for (int i = day.getLoadsCount(); i < end; i++) {
                day.addLoads(i < start ? Float.NaN : (float) load);
            }
            edited.put(firstDay + index, new Day(day.build()));
            read[index] = null;
            slot += end - start;
        }
    }

    public void forEachEdited(BiConsumer<Long, LoadDay> action) {
        edited.forEach((number, day) -> action.accept(number, day.row));
    }
}
