package dev.drover.engine.sizing;

import com.google.common.hash.Hashing;
import dev.drover.engine.Wake;
import dev.drover.resources.AutoscalerRules;
import dev.drover.schedule.Starts;
import dev.drover.schedule.TimeZones;
import dev.drover.state.ScheduleState;
import dev.drover.v1.ScalingSchedule;
import dev.drover.v1.ScheduleStatus;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Optional;

/** Follows one schedule through time, searching its cron text only at an edge or after an edit. */
public final class Schedules {
    /** A wake-up this soon after a planned start counts as on time. */
    private static final long ON_TIME_MILLIS = 2000;

    private static final DateTimeFormatter WITH_OFFSET = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSxxx");

    private Schedules() {}

    static ScheduleState advance(ScalingSchedule schedule, ScheduleState before, Wake wake) {
        long fingerprint = fingerprint(schedule);
        ScheduleState state = before;
        if (fingerprint != before.getFingerprint()
                || isDue(before.getActiveUntil(), wake)
                || isDue(before.getNextStart(), wake)) {
            state = search(schedule, before, wake.now())
                    .setFingerprint(fingerprint)
                    .build();
        }
        wake.reached(state.getActiveUntil());
        wake.reached(state.getNextStart());
        return state;
    }

    private static boolean isDue(long edge, Wake wake) {
        return edge != 0 && edge <= wake.now();
    }

    private static ScheduleState.Builder search(ScalingSchedule schedule, ScheduleState before, long now) {
        ScheduleState.Builder state = ScheduleState.newBuilder().setLastStart(before.getLastStart());
        if (schedule.getDisabled()) {
            return state;
        }
        Starts starts = AutoscalerRules.starts(schedule);
        long duration = schedule.getDurationSec() * 1000L;
        long oldest = next(starts, now - duration).orElse(Long.MAX_VALUE);
        if (oldest > now) {
            return state.setNextStart(oldest == Long.MAX_VALUE ? 0 : oldest);
        }
        // Overlapping windows form one active stretch, with one start.
        if (!isActive(before) || oldest > before.getActiveUntil()) {
            state.setLastStart(oldest == before.getNextStart() && now - oldest < ON_TIME_MILLIS ? oldest : now);
        }
        return state.setActiveUntil(oldest + duration)
                .setNextStart(next(starts, now).orElse(0L));
    }

    private static Optional<Long> next(Starts starts, long after) {
        return starts.next(Instant.ofEpochMilli(after)).map(Instant::toEpochMilli);
    }

    private static long fingerprint(ScalingSchedule schedule) {
        return Hashing.farmHashFingerprint64().hashBytes(schedule.toByteArray()).asLong();
    }

    static boolean isActive(ScheduleState state) {
        return state.getActiveUntil() != 0;
    }

    public static ScheduleStatus status(ScalingSchedule schedule, ScheduleState state) {
        ScheduleStatus.Builder status = ScheduleStatus.newBuilder();
        if (schedule.getDisabled()) {
            status.setState(ScheduleStatus.State.DISABLED);
        } else if (isActive(state)) {
            status.setState(ScheduleStatus.State.ACTIVE);
        } else {
            status.setState(state.getNextStart() == 0 ? ScheduleStatus.State.OBSOLETE : ScheduleStatus.State.READY);
        }
        ZoneId zone = TimeZones.parse(schedule.getTimeZone());
        return status.setLastStartTime(format(state.getLastStart(), zone))
                .setNextStartTime(format(state.getNextStart(), zone))
                .build();
    }

    private static String format(long time, ZoneId zone) {
        return time == 0 ? "" : WITH_OFFSET.format(Instant.ofEpochMilli(time).atZone(zone));
    }
}
