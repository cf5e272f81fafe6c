package dev.drover.resources;

import static java.util.Objects.requireNonNullElse;

import dev.drover.v1.CustomMetric;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Which series of a custom metric count.
 *
 * @param resourceType empty if the filter names none
 */
public record MetricFilter(
        String resourceType, String metricType, Map<String, String> labels, boolean hasResourceLabels) {
    static final String INSTANCE_TYPE = "gce_instance";

    private static final int LONGEST = 2048;
    private static final Pattern TERM = Pattern.compile(
            "\\G\\s*(resource\\.type|metric\\.type|(?:resource|metric)\\.labels?\\.(\\w+))\\s*=\\s*(?:\"([^\"*]*)\"|([\\w./:-]+))\\s*(?:AND\\s+(?=\\S)|$)");

    /** Empty if the text is not {@code key = value} terms joined by {@code AND}. */
    public static Optional<MetricFilter> parse(String text) {
        Map<String, String> types = new HashMap<>();
        Map<String, String> labels = new HashMap<>();
        boolean resourceLabels = false;
        int end = 0;
        Matcher term = TERM.matcher(text);
        while (text.length() <= LONGEST && term.find()) {
            String value = requireNonNullElse(term.group(3), term.group(4));
            if (term.group(2) == null) {
                types.put(term.group(1), value);
            } else {
                labels.put(term.group(2), value);
                resourceLabels |= term.group(1).startsWith("resource");
            }
            end = term.end();
        }
        return text.substring(end).isBlank()
                ? Optional.of(new MetricFilter(
                        types.getOrDefault("resource.type", ""),
                        types.getOrDefault("metric.type", ""),
                        labels,
                        resourceLabels))
                : Optional.empty();
    }

    /** Of a valid metric. */
    public static MetricFilter of(CustomMetric metric) {
        return parse(metric.getFilter()).orElseThrow();
    }

    public boolean isPerInstance(CustomMetric metric) {
        return resourceType.isEmpty() ? !metric.hasSingleInstanceAssignment() : resourceType.equals(INSTANCE_TYPE);
    }

    public boolean matches(Map<String, String> seriesLabels) {
        return seriesLabels.entrySet().containsAll(labels.entrySet());
    }
}
