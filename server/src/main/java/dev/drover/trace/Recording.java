package dev.drover.trace;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import dev.drover.resources.BadInput;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The series of one file, by name. */
final class Recording {
    private static final int MOST_NAMES = 8;

    private final Map<String, Series> series = new LinkedHashMap<>();
    private final Set<String> remarks = new LinkedHashSet<>();
    private final String unit;

    /** @param unit what the file's rows are numbered as, such as {@code line} */
    Recording(String unit) {
        this.unit = unit;
    }

    /** The pages of one download repeat a series under the same name. */
    Series series(String name) {
        return series.computeIfAbsent(name, _ -> new Series(unit));
    }

    void remark(String text) {
        remarks.add(text);
    }

    /** Keeps the series that the options choose: by its name, its number or a part of its name. */
    void choose(TraceFormat format) {
        List<String> names = List.copyOf(series.keySet());
        String wanted = Ascii.toLowerCase(format.column());
        List<String> chosen = Stream.<Predicate<String>>of(
                        name -> name.equalsIgnoreCase(wanted),
                        name -> wanted.matches("\\d{1,3}") && names.indexOf(name) + 1 == Integer.parseInt(wanted),
                        name -> Ascii.toLowerCase(name).contains(wanted))
                .map(test ->
                        wanted.isEmpty() ? names : names.stream().filter(test).toList())
                .filter(found -> !found.isEmpty())
                .findFirst()
                .orElse(List.of());
        if (chosen.isEmpty() && !names.isEmpty()) {
            throw new BadInput("it has no series '" + format.column() + "'. Give a part of one of these names: "
                    + list(names) + ".");
        }
        if (chosen.size() > 1 && !format.sum()) {
            throw new BadInput("it has " + chosen.size() + " series: " + list(chosen)
                    + ". Add --sum to add them up, or --column with a part of one's name.");
        }
        series.keySet().retainAll(Set.copyOf(chosen));
    }

    static String list(List<String> names) {
        return names.stream()
                        .limit(MOST_NAMES)
                        .map(name -> "'" + Ascii.truncate(name, 200, "...") + "'")
                        .collect(joining(", "))
                + (names.size() > MOST_NAMES ? " and " + (names.size() - MOST_NAMES) + " more" : "");
    }

    /** The only series, or the sum of all. */
    Trace toTrace() {
        List<Trace> parts = series.entrySet().stream()
                .map(each -> each.getValue().build(each.getKey()))
                .filter(part -> part.size() > 0)
                .toList();
        Trace whole = parts.size() == 1 ? parts.getFirst() : Sum.of(parts);
        if (whole.size() < 2) {
            throw new BadInput(
                    "it has fewer than two rows with a time and a value. Write rows such as 2027-03-15 07:00,120.");
        }
        return new Trace(
                whole.times().toArray(),
                whole.values().toArray(),
                whole.label(),
                List.copyOf(Sets.union(remarks, new LinkedHashSet<>(whole.remarks()))));
    }
}
