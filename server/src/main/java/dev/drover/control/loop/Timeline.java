package dev.drover.control.loop;

import dev.drover.control.state.Fleet;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.LongSupplier;

/** The server's clock, real or stopped, and the actions that wait for it. Times are milliseconds since 1970. */
public final class Timeline {
    /** The wall clock may drift this far from elapsed time between two readings before it counts as a step. */
    private static final long STEP_MILLIS = 2000;

    private record Alarm(long time, long order, Object key, Runnable action) implements Comparable<Alarm> {
        @Override
        public int compareTo(Alarm other) {
            return time == other.time ? Long.compare(order, other.order) : Long.compare(time, other.time);
        }
    }

    private final Fleet fleet;
    private final InstantSource wallClock;
    private final LongSupplier elapsedNanos;
    private final NavigableSet<Alarm> alarms = new TreeSet<>();
    private final Map<Object, Alarm> alarmsByKey = new HashMap<>();
    private long alarmCount;
    private long wallMillis;
    private long readAtNanos;
    private long destination = Long.MIN_VALUE;

    public Timeline(Fleet fleet, InstantSource wallClock, LongSupplier elapsedNanos) {
        this.fleet = fleet;
        this.wallClock = wallClock;
        this.elapsedNanos = elapsedNanos;
        wallMillis = wallClock.millis();
        readAtNanos = elapsedNanos.getAsLong();
    }

    /** The same throughout one turn of the loop. */
    public long now() {
        return isStopped() ? fleet.server().getStoppedAt() : wallMillis;
    }

    public boolean isStopped() {
        return fleet.server().hasStoppedAt();
    }

    /** Reads the wall clock, and returns how far it stepped, or the host slept, since the last reading. */
    long read() {
        long wall = wallClock.millis();
        long nanos = elapsedNanos.getAsLong();
        long step = (wall - wallMillis) - (nanos - readAtNanos) / 1_000_000;
        wallMillis = wall;
        readAtNanos = nanos;
        return Math.abs(step) < STEP_MILLIS || isStopped() ? 0 : step;
    }

    /** Sets the one alarm that a key can have. */
    public void at(Object key, long time, Runnable action) {
        Alarm alarm = new Alarm(time, alarmCount++, key, action);
        Alarm earlier = alarmsByKey.put(key, alarm);
        if (earlier != null) {
            alarms.remove(earlier);
        }
        alarms.add(alarm);
    }

    public void cancel(Object key) {
        Alarm alarm = alarmsByKey.remove(key);
        if (alarm != null) {
            alarms.remove(alarm);
        }
    }

    void ringDueAlarms() {
        while (nextAlarm() <= now()) {
            Alarm alarm = alarms.removeFirst();
            alarmsByKey.remove(alarm.key());
            alarm.action().run();
        }
    }

    private long nextAlarm() {
        return alarms.isEmpty() ? Long.MAX_VALUE : alarms.first().time();
    }

    long millisToNextAlarm() {
        if (isStopped()) {
            return nextAlarm() <= now() ? 0 : Long.MAX_VALUE;
        }
        return nextAlarm() - wallClock.millis();
    }

    /** Stops the clock, and has it travel to a time. */
    public void travelTo(long time) {
        stopAt(now());
        destination = Math.max(destination, time);
    }

    public boolean isTravelling() {
        return isStopped() && destination > now();
    }

    void travelToNextAlarm() {
        stopAt(Math.clamp(nextAlarm(), now(), destination));
    }

    public void stopAt(long time) {
        fleet.setServer(fleet.server().toBuilder().setStoppedAt(time));
    }
}
