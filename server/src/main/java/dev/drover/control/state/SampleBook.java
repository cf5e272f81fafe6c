package dev.drover.control.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.hash.Hashing;
import com.google.gson.Gson;
import dev.drover.engine.sizing.Samples;
import dev.drover.resources.Refusal;
import dev.drover.state.Sample;
import dev.drover.state.Series;
import dev.drover.v1.StatusDetail;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Groups' recent samples. They are stored, so that a restart is no gap in the data. */
public final class SampleBook {
    /** For one group: enough for five metrics and CPU on every instance of the largest. */
    public static final int MOST_SERIES = 25_000;

    private static final Gson JSON = new Gson();

    public final Table<Series> table;

    private final Multiset<String> seriesPerGroup = HashMultiset.create();

    SampleBook(Table<Series> table) {
        this.table = table;
        table.observe((_, before, after) -> {
            if (before == null && after != null) {
                seriesPerGroup.add(after.getGroup());
            } else if (before != null && after == null) {
                seriesPerGroup.remove(before.getGroup());
            }
        });
    }

    private static String key(Series series) {
        String labels = Hashing.farmHashFingerprint64()
                .hashString(JSON.toJson(new TreeMap<>(series.getLabelsMap())), UTF_8)
                .toString();
        return String.join("#", series.getGroup(), series.getMetric(), series.getInstance(), labels);
    }

    public Collection<Series> of(String group) {
        return seriesPerGroup.contains(group) ? table.startingWith(group + "#").values() : List.of();
    }

    /** @param identity a series with no samples, which says which one is meant */
    public void add(Series identity, Sample sample) {
        String key = key(identity);
        Series series = table.find(key);
        if (series == null && seriesPerGroup.count(identity.getGroup()) >= MOST_SERIES) {
            throw new Refusal(
                    Refusal.Code.CONDITION_NOT_MET,
                    "The group already has " + MOST_SERIES
                            + " series. Use fewer labels; a series is forgotten 10 minutes after it last said 0.");
        }
        // Whole and partial samples do not add up to one mean, or to one counter.
        Series earlier = series != null
                        && !series.hasFault()
                        && series.getPartial().isEmpty()
                                == identity.getPartial().isEmpty()
                ? series
                : identity;
        table.put(key, Samples.append(earlier, sample));
    }

    /** Replaces all that is known of a metric by the reason that nothing is. */
    public void fail(String group, String metric, StatusDetail fault, long now) {
        Series series = Series.newBuilder()
                .setGroup(group)
                .setMetric(metric)
                .setFault(fault)
                .setUpdatedAt(now)
                .build();
        removeIf(group, each -> each.getMetric().equals(metric));
        table.put(key(series), series);
    }

    public void removeIf(String group, Predicate<Series> test) {
        if (seriesPerGroup.contains(group)) {
            List.copyOf(Maps.filterValues(table.startingWith(group + "#"), test::test)
                            .keySet())
                    .forEach(table::remove);
        }
    }
}
