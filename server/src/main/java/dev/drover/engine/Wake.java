package dev.drover.engine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.OptionalLong;

/** The next instant at which a pass could decide differently. Times are milliseconds since 1970. */
public final class Wake {
    private final long now;
    private long earliest = Long.MAX_VALUE;

    public Wake(long now) {
        this.now = now;
    }

    public long now() {
        return now;
    }

    /** Whether a time has come. If it has not, the group is woken then. */
    @CanIgnoreReturnValue
    public boolean reached(long time) {
        if (time > now) {
            earliest = Math.min(earliest, time);
        }
        return time <= now;
    }

    public OptionalLong next() {
        return earliest == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(earliest);
    }
}
