package dev.drover.console;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import dev.drover.hcl.Literals;
import dev.drover.resources.Refusal;
import dev.drover.schedule.Recurrence;
import dev.drover.schedule.Recurrence.Every;
import dev.drover.schedule.ScheduleException;
import dev.drover.v1.ScalingSchedule;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A schedule to and from the values of its form. */
final class ScheduleForm {
    static final Map<String, String> REPEATS = ImmutableMap.of(
            "ONCE", "Once", "DAY", "Daily", "WEEK", "Weekly", "MONTH", "Monthly", "CRON", "By cron text");
    static final Map<String, String> UNITS =
            ImmutableMap.of("86400", "days", "3600", "hours", "60", "minutes", "1", "seconds");

    private ScheduleForm() {}

    static Map<String, String> values(ScalingSchedule schedule) {
        int unit = UNITS.keySet().stream()
                .mapToInt(Integer::parseInt)
                .filter(seconds -> schedule.getDurationSec() % seconds == 0)
                .findFirst()
                .orElseThrow();
        Map<String, String> values = new HashMap<>(Map.of(
                "description", schedule.getDescription(),
                "instances", Integer.toString(schedule.getMinRequiredReplicas()),
                "zone", schedule.getTimeZone(),
                "length", Integer.toString(schedule.getDurationSec() / unit),
                "unit", Integer.toString(unit),
                "cron", schedule.getSchedule(),
                "repeat", "CRON",
                "time", "09:00"));
        Recurrence.of(schedule.getSchedule()).ifPresent(recurrence -> {
            values.putAll(Map.of(
                    "repeat",
                    recurrence.every().name(),
                    "time",
                    recurrence.time().toString(),
                    "date",
                    Objects.toString(recurrence.date(), "")));
            recurrence.days().forEach(day -> values.put(recurrence.every().name() + day, "on"));
        });
        return values;
    }

    /** @param before cron text that is kept as it was written, if the form says the same */
    static ScalingSchedule read(Visit visit, String before) {
        BigDecimal seconds = visit.number("length", "duration").multiply(visit.number("unit", "unit"));
        return ScalingSchedule.newBuilder()
                .setDescription(visit.text("description"))
                .setMinRequiredReplicas(visit.wholeNumber("instances", "fewest_instances"))
                .setTimeZone(visit.text("zone"))
                .setDurationSec(
                        seconds.min(BigDecimal.valueOf(Integer.MAX_VALUE)).intValue())
                .setSchedule(visit.text("repeat").equals("CRON") ? visit.text("cron") : cron(visit, before))
                .build();
    }

    private static String cron(Visit visit, String before) {
        try {
            Every every = com.google.common.base.Enums.getIfPresent(Every.class, visit.text("repeat"))
                    .or(Every.DAY);
            SortedSet<Integer> days = IntStream.rangeClosed(1, every == Every.WEEK ? 7 : 31)
                    .filter(day -> visit.has(every.name() + day))
                    .boxed()
                    .collect(Collectors.toCollection(TreeSet::new));
            Recurrence recurrence = new Recurrence(
                    every,
                    LocalTime.parse(visit.text("time")),
                    days,
                    every == Every.ONCE && visit.has("date") ? LocalDate.parse(visit.text("date")) : null);
            return Recurrence.of(before).equals(Optional.of(recurrence)) ? before : recurrence.toCron();
        } catch (ScheduleException e) {
            throw Refusal.invalid("recurrence", null, String.valueOf(e.getMessage()));
        } catch (DateTimeParseException e) {
            throw Refusal.invalid(
                    "start", e.getParsedString(), "Write a time such as 09:00, and a date such as 2027-03-15.");
        }
    }

    static String hcl(String name, ScalingSchedule schedule) {
        Map<String, Object> attributes = new LinkedHashMap<>(ImmutableMap.of(
                "name",
                name,
                "schedule",
                schedule.getSchedule(),
                "time_zone",
                schedule.getTimeZone(),
                "duration_sec",
                schedule.getDurationSec(),
                "min_required_replicas",
                schedule.getMinRequiredReplicas(),
                "description",
                schedule.getDescription(),
                "disabled",
                schedule.getDisabled(),
                "except_dates",
                schedule.getExceptDatesList()));
        attributes.values().removeAll(List.of("", false, List.of()));
        return attributes.entrySet().stream()
                .map(each -> "  %-21s = %s\n".formatted(each.getKey(), Literals.of(each.getValue())))
                .collect(joining("", "scaling_schedules {\n", "}"));
    }
}
