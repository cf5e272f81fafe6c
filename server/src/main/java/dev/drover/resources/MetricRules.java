package dev.drover.resources;

import dev.drover.v1.CustomMetric;
import dev.drover.v1.PrometheusQuery;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rules of custom metrics, and of their samples. */
public final class MetricRules {
    /** The metric that a backend in the mode {@code RATE} reads. */
    public static final String REQUEST_RATE = "requests_per_second";
    /** Cores in use. No user's metric can have this name. */
    public static final String CPU = "@cpu";

    private static final Pattern NAME = Pattern.compile("[\\w./:-]{1,200}");
    private static final Pattern LABEL = Pattern.compile("\\w{1,100}");
    private static final int MOST_LABELS = 30;
    private static final int LONGEST_LABEL_VALUE = 1024;

    private MetricRules() {}

    public static boolean isUsable(double value) {
        return Double.isFinite(value) && value >= 0;
    }

    public static void checkSample(String metric, @Nullable Double value, Map<String, String> labels) {
        Problems problems = new Problems();
        checkName(metric, FieldPath.of("metric"), problems);
        checkValue(value, FieldPath.of("value"), problems);
        if (labels.size() > MOST_LABELS) {
            problems.add(FieldPath.of("labels"), labels.size() + " items", "At most " + MOST_LABELS + " are allowed.");
        }
        labels.forEach((name, text) -> {
            if (!LABEL.matcher(name).matches() || text.length() > LONGEST_LABEL_VALUE) {
                problems.add(
                        FieldPath.of("labels"),
                        name,
                        "A label's name has up to 100 letters, digits and underscores, and its value up to"
                                + " 1,024 characters.");
            }
        });
        problems.throwIfAny();
    }

    public static void checkValue(@Nullable Double value, FieldPath path, Problems problems) {
        if (value == null || !isUsable(value)) {
            problems.add(path, value, "Write a finite number of 0 or more. If the value is not known, send nothing.");
        }
    }

    private static void checkName(String metric, FieldPath path, Problems problems) {
        if (!NAME.matcher(metric).matches()) {
            problems.add(path, metric, "Write up to 200 letters, digits and the characters _ . / : -");
        }
    }

    static void check(List<CustomMetric> metrics, FieldPath list, Problems problems) {
        Set<String> names = new HashSet<>();
        for (int i = 0; i < metrics.size(); i++) {
            CustomMetric metric = metrics.get(i);
            FieldPath path = list.index(i);
            if (metric.hasMetric()) {
                checkName(metric.getMetric(), path.field("metric"), problems);
                if (!names.add(metric.getMetric())) {
                    problems.add(
                            path.field("metric"),
                            metric.getMetric(),
                            "This metric is already a signal. Remove one of the two.");
                }
            }
            checkTarget(metric, path, problems);
            checkFilter(metric, path, problems);
            checkSource(metric.getPrometheus(), path.field("prometheus"), problems);
        }
    }

    private static void checkTarget(CustomMetric metric, FieldPath path, Problems problems) {
        FieldPath assignment = path.field("single_instance_assignment");
        if (metric.hasSingleInstanceAssignment()
                && (metric.hasUtilizationTarget() || metric.hasUtilizationTargetType())) {
            problems.add(
                    assignment,
                    metric.getSingleInstanceAssignment(),
                    "It excludes a target and a type. Remove it, or them.");
        } else if (!metric.hasSingleInstanceAssignment()
                && !metric.hasUtilizationTarget()
                && problems.known(assignment)) {
            problems.add(path.field("utilization_target"), null, "Set it, or single_instance_assignment.");
        }
    }

    private static void checkFilter(CustomMetric metric, FieldPath path, Problems problems) {
        Optional<MetricFilter> parsed = MetricFilter.parse(metric.getFilter());
        Consumer<String> refuse = remedy -> problems.add(path.field("filter"), metric.getFilter(), remedy);
        if (parsed.isEmpty()) {
            refuse.accept(
                    "Write terms such as resource.type = \"global\" or metric.labels.queue = \"build\", joined by AND, with no functions or wildcards.");
            return;
        }
        MetricFilter filter = parsed.get();
        if (!filter.metricType().isEmpty()
                && metric.hasMetric()
                && !filter.metricType().equals(metric.getMetric())) {
            refuse.accept("It names another metric than '" + metric.getMetric() + "'. Remove that term.");
        } else if (filter.isPerInstance(metric)
                && problems.known(path.field("single_instance_assignment"))
                && (filter.hasResourceLabels() || metric.hasSingleInstanceAssignment())) {
            refuse.accept(
                    "Resource labels and single_instance_assignment are for per-group metrics. Write a resource.type other than "
                            + MetricFilter.INSTANCE_TYPE + ".");
        }
    }

    static void checkSource(PrometheusQuery source, FieldPath path, Problems problems) {
        if (source.hasUrl() && !isPlainHttpUrl(source.getUrl())) {
            problems.add(
                    path.field("url"),
                    source.getUrl().replaceFirst("//[^/]*@", "//(hidden)@"),
                    "Write an address such as http://127.0.0.1:9090, with no user, password or query.");
        }
        if (source.hasQuery() && source.getQuery().isBlank()) {
            problems.add(path.field("query"), source.getQuery(), "Write a PromQL query.");
        }
    }

    private static boolean isPlainHttpUrl(String text) {
        try {
            URI url = new URI(text);
            return ("http".equals(url.getScheme()) || "https".equals(url.getScheme()))
                    && url.getHost() != null
                    && url.getPort() <= 65_535
                    && url.getUserInfo() == null
                    && url.getQuery() == null
                    && url.getFragment() == null;
        } catch (java.net.URISyntaxException _) {
            return false;
        }
    }
}
