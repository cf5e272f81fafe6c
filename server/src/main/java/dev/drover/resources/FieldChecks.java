package dev.drover.resources;

import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.drover.v1.FieldRules;
import java.util.List;
import java.util.regex.Pattern;

/** Applies the field options that refuse a value: presence, ranges, sizes, names, references and scope. */
final class FieldChecks {
    static final Pattern NAME = Pattern.compile("[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?");

    /** The location is empty in a name that was completed while the location was unknown. */
    private static final Pattern PATH = Pattern.compile("projects/[^/]+/(global|(zones|regions)/[^/]*)/\\w+/[^/]+");

    private static final String ZONAL_REMEDY = "A resource with a zone cannot have it. Remove one of the two.";
    private static final FieldPath ZONE = FieldPath.of("zone");
    private static final FieldPath REGION = FieldPath.of("region");

    private final Message resource;
    private final Problems problems;

    FieldChecks(Message resource, Problems problems) {
        this.resource = resource;
        this.problems = problems;
    }

    void checkResource(Kind<?> kind) {
        boolean located = kind.mayBeGlobal()
                || !Fields.text(resource, "zone").isEmpty()
                || !Fields.text(resource, "region").isEmpty();
        if (kind.has("project")
                && (kind.has("zone") || kind.has("region"))
                && !located
                && problems.known(ZONE, REGION)) {
            String either = kind.has("zone") && kind.has("region") ? "Set a zone or a region." : "Set it.";
            problems.add(kind.has("zone") ? ZONE : REGION, null, either);
        }
        if (!Fields.text(resource, "zone").isEmpty()
                && !Fields.text(resource, "region").isEmpty()) {
            problems.add(REGION, "set", ZONAL_REMEDY);
        }
        check(resource, FieldPath.ROOT);
    }

    private void check(Message message, FieldPath at) {
        for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
            FieldRules rules = Fields.rules(field);
            List<?> values = Fields.values(message, field);
            if (values.isEmpty()) {
                if (rules.getRequired()) {
                    problems.add(at.field(field.getName()), null, "Set it.");
                }
                continue;
            }
            FieldPath path = at.field(field.getName());
            if (rules.getOnly() == FieldRules.Scope.REGIONAL
                    && !Fields.text(resource, "zone").isEmpty()) {
                problems.add(path, "set", ZONAL_REMEDY);
            }
            if (rules.getMaxItems() > 0 && values.size() > rules.getMaxItems()) {
                problems.add(
                        path,
                        values.size() + " items",
                        "At most %d are allowed. Remove %d."
                                .formatted(rules.getMaxItems(), values.size() - rules.getMaxItems()));
            }
            for (int i = 0; i < values.size(); i++) {
                if (field.isMapField()) {
                    checkEntry((Message) values.get(i), rules, path);
                } else {
                    checkValue(values.get(i), rules, field.isRepeated() ? path.index(i) : path);
                }
            }
        }
    }

    private void checkEntry(Message entry, FieldRules rules, FieldPath map) {
        String key = Fields.text(entry, "key");
        if (rules.getIsName()) {
            checkName(key, map.key(key).field("name"));
        }
        if (Fields.get(entry, "value") instanceof Message value) {
            check(value, map.key(key));
        }
    }

    private void checkValue(Object value, FieldRules rules, FieldPath path) {
        switch (value) {
            case Message nested -> check(nested, path);
            case Number number -> checkRange(number, rules, path);
            case EnumValueDescriptor choice
            when choice.getIndex() < 0 ->
                problems.add(path, choice.getNumber(), "Write one of " + Fields.choices(choice.getType()) + ".");
            case String text when rules.getIsName() -> checkName(text, path);
            case String text
            when rules.getExtras() && !isJsonObject(text) ->
                problems.add(path, text, "Write a JSON object, or leave it out.");
            case String text
            when !rules.getRefersTo().isEmpty() -> {
                boolean legacy = rules.getRefersTo().equals("healthChecks")
                        && HealthCheckRules.LEGACY.contains(Paths.collection(text));
                if (!PATH.matcher(text).matches()
                        || !(legacy || Paths.collection(text).equals(rules.getRefersTo()))) {
                    problems.add(path, text, "Give the name or the id of one of the " + rules.getRefersTo() + ".");
                }
            }
            default -> {}
        }
    }

    private static boolean isJsonObject(String text) {
        try {
            return JsonParser.parseString(text).isJsonObject();
        } catch (JsonParseException _) {
            return false;
        }
    }

    private void checkName(String name, FieldPath path) {
        if (!NAME.matcher(name).matches()) {
            problems.add(
                    path,
                    name,
                    "Must be a match of regex '(?:" + NAME + ")': up to 63 lower-case letters, digits"
                            + " and hyphens, starting with a letter and not ending with a hyphen.");
        }
    }

    private void checkRange(Number number, FieldRules rules, FieldPath path) {
        double value = number.doubleValue();
        boolean allowed = Double.isFinite(value)
                && (!rules.hasMin() || value >= rules.getMin())
                && (!rules.hasAbove() || value > rules.getAbove())
                && (!rules.hasMax() || value <= rules.getMax());
        if (!allowed) {
            problems.add(path, number, "Write a number " + Ranges.describe(rules) + ".");
        }
    }
}
