package dev.drover.engine.forecast;

import dev.drover.state.LoadDay;
import java.time.Duration;
import java.util.BitSet;
import java.util.DoubleSummaryStatistics;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A group's mean load in each five-minute slot of the last three weeks. Slots and days count from 1970. */
public final class LoadHistory {
    static final long SLOT_MILLIS = Duration.ofMinutes(5).toMillis();
    static final int DAY = 288;

    /** Three weeks before today, and today. */
    public static final int DAYS = 22;

    private final Map<Long, LoadDay> stored;
    private final long firstDay;
    private final @Nullable LoadDay[] days = new LoadDay[DAYS];
    private final BitSet edited = new BitSet();

    public LoadHistory(Map<Long, LoadDay> stored, long now) {
        this.stored = stored;
        firstDay = Math.floorDiv(slot(now), DAY) - DAYS + 1;
    }

    static long slot(long time) {
        return Math.floorDiv(time, SLOT_MILLIS);
    }

    private long firstSlot() {
        return firstDay * DAY;
    }

    public long firstDay() {
        return firstDay;
    }

    /** NaN if nothing is known. */
    double at(long slot) {
        long offset = slot - firstSlot();
        if (offset < 0 || offset >= (long) DAYS * DAY) {
            return Double.NaN;
        }
        LoadDay day = day((int) offset / DAY);
        int index = (int) offset % DAY;
        return index < day.getLoadsCount() ? day.getLoads(index) : Double.NaN;
    }

    /** Of the loads that are known. */
    DoubleSummaryStatistics statisticsBefore(long end) {
        DoubleSummaryStatistics known = new DoubleSummaryStatistics();
        for (long slot = firstSlot(); slot < end; slot++) {
            double load = at(slot);
            if (!Double.isNaN(load)) {
                known.accept(load);
            }
        }
        return known;
    }

    private LoadDay day(int index) {
        LoadDay day = days[index];
        if (day == null) {
            day = stored.getOrDefault(firstDay + index, LoadDay.getDefaultInstance());
            days[index] = day;
        }
        return day;
    }

    /** Gives the slots from one up to another a load, and forgets any that follow on their day. */
    void fill(long from, long to, double load) {
        for (long slot = Math.max(from, firstSlot()); slot < to; ) {
            int index = (int) (slot - firstSlot()) / DAY;
            int start = (int) (slot - firstSlot()) % DAY;
            int end = (int) Math.min(DAY, start + to - slot);
            LoadDay before = day(index);
            LoadDay.Builder day = before.getLoadsCount() <= start
                    ? before.toBuilder()
                    : LoadDay.newBuilder().addAllLoads(before.getLoadsList().subList(0, start));
            for (int i = day.getLoadsCount(); i < end; i++) {
                day.addLoads(i < start ? Float.NaN : (float) load);
            }
            days[index] = day.build();
            edited.set(index);
            slot += end - start;
        }
    }

    public void forEachEdited(BiConsumer<Long, LoadDay> action) {
        for (int index = edited.nextSetBit(0); index >= 0; index = edited.nextSetBit(index + 1)) {
            action.accept(firstDay + index, day(index));
        }
    }
}
