package dev.drover.schedule;

/** Cron text or a time zone that cannot be used. The message says what to write instead. */
public final class ScheduleException extends IllegalArgumentException {
    ScheduleException(String message) {
        super(message);
    }
}
