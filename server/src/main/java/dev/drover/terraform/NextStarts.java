package dev.drover.terraform;

import dev.drover.hcl.Member;
import dev.drover.hcl.Value;
import dev.drover.hcl.ValueType;
import dev.drover.hcl.ValueType.Primitive;
import dev.drover.schedule.Cron;
import dev.drover.schedule.ScheduleException;
import dev.drover.schedule.Starts;
import dev.drover.schedule.TimeZones;
import dev.drover.terraform.protocol.Plugin;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** {@code provider::drover::next_starts(schedule, time_zone, after, count)}. */
final class NextStarts implements Plugin.PureFunction {
    private static final int MOST = 10_000;

    @Override
    public String summary() {
        return "Up to `count` starts of a schedule, strictly after `after`, as UTC timestamps";
    }

    @Override
    public List<Member> parameters() {
        return List.of(
                Member.local("schedule", Member.Mode.REQUIRED, Primitive.STRING),
                Member.local("time_zone", Member.Mode.REQUIRED, Primitive.STRING),
                Member.local("after", Member.Mode.REQUIRED, Primitive.STRING),
                Member.local("count", Member.Mode.REQUIRED, Primitive.NUMBER));
    }

    @Override
    public ValueType result() {
        return new ValueType.ListOf(Primitive.STRING);
    }

    @Override
    public Value call(List<Value> arguments) {
        Starts starts = new Starts(parse(arguments, 0, Cron::parse), parse(arguments, 1, TimeZones::parse), Set.of());
        Instant after = parse(arguments, 2, Instant::parse);
        BigDecimal count = ((Value.Num) arguments.get(3)).number();
        if (count.scale() > 0 || count.signum() < 0 || count.compareTo(BigDecimal.valueOf(MOST)) > 0) {
            throw new Plugin.BadArgument(3, "'" + count + "'. Write a whole number from 0 to " + MOST);
        }
        return new Value.Seq(starts.after(after)
                .limit(count.intValue())
                .<Value>map(start -> new Value.Text(start.toString()))
                .toList());
    }

    private static <T> T parse(List<Value> arguments, int position, Function<String, T> parser) {
        String text = arguments.get(position).textOrEmpty();
        try {
            return parser.apply(text);
        } catch (ScheduleException e) {
            // Terraform adds the full stop.
            throw new Plugin.BadArgument(
                    position,
                    "'" + text + "'. " + String.valueOf(e.getMessage()).replaceFirst("\\.$", ""));
        } catch (DateTimeParseException _) {
            throw new Plugin.BadArgument(
                    position, "'" + text + "'. Write an RFC 3339 time, such as 2027-03-14T07:30:00Z");
        }
    }
}
