package dev.drover.resources;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a value sits in a resource, in the message's own field names. Each interface spells it its own way. */
public record FieldPath(List<Step> steps) {
    public static final FieldPath ROOT = new FieldPath(List.of());

    private static final Pattern STEP = Pattern.compile("\\.?(\\w+)|\\[(\\d{1,9})]|\\[\"(.*?)\"]");

    public sealed interface Step {}

    public record Field(String name) implements Step {}

    public record Index(int position) implements Step {}

    public record Key(String key) implements Step {}

    /** Reads the form that {@link #toString} writes, such as {@code versions[0].name}. */
    public static FieldPath of(String text) {
        FieldPath path = ROOT;
        Matcher step = STEP.matcher(text);
        while (step.find()) {
            if (step.group(1) != null) {
                path = path.field(step.group(1));
            } else {
                path = step.group(2) != null ? path.index(Integer.parseInt(step.group(2))) : path.key(step.group(3));
            }
        }
        return path;
    }

    public FieldPath field(String name) {
        return then(new Field(name));
    }

    public FieldPath index(int position) {
        return then(new Index(position));
    }

    public FieldPath key(String key) {
        return then(new Key(key));
    }

    public FieldPath then(Step step) {
        List<Step> longer = new ArrayList<>(steps.size() + 1);
        longer.addAll(steps);
        longer.add(step);
        return new FieldPath(longer);
    }

    public boolean startsWith(FieldPath prefix) {
        return steps.size() >= prefix.steps.size()
                && steps.subList(0, prefix.steps.size()).equals(prefix.steps);
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        for (Step step : steps) {
            switch (step) {
                case Field(String name) ->
                    text.append(text.isEmpty() ? "" : ".").append(name);
                case Index(int position) -> text.append('[').append(position).append(']');
                case Key(String key) -> text.append("[\"").append(key).append("\"]");
            }
        }
        return text.toString();
    }
}
