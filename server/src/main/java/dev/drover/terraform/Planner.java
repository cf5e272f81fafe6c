package dev.drover.terraform;

import com.google.common.base.Ascii;
import dev.drover.hcl.HclResource;
import dev.drover.hcl.Missing;
import dev.drover.hcl.Spelling;
import dev.drover.hcl.Value;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Problem;
import dev.drover.resources.Spans;
import dev.drover.terraform.protocol.Plugin;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Validates and plans one resource type. It never needs the server. */
final class Planner {
    /** With the suffix, a name has at most 63 characters. */
    private static final Pattern NAME_PREFIX = Pattern.compile("[a-z][-a-z0-9]{0,53}");

    private final HclResource<?> type;
    private final Session session;

    Planner(HclResource<?> type, Session session) {
        this.type = type;
        this.session = session;
    }

    /** The provider is not configured yet, so a location that is left to it counts as unknown. */
    List<Plugin.Complaint> validate(Value config) {
        return check(located(config, _ -> Missing.UNKNOWN));
    }

    /** The configuration with a value for each part of the location that it leaves out. */
    Value located(Value config, Function<String, Value> fallback) {
        Value.Obj located = (Value.Obj) config;
        for (String name : type.inheritedLocation()) {
            if (config.get(name).isNull()) {
                located = located.with(name, fallback.apply(name));
            }
        }
        return located;
    }

    Plugin.Planned plan(Value prior, Value config) {
        if (config.isNull()) {
            return new Plugin.Planned(Missing.NULL, List.of(), List.of());
        }
        Value located = located(config, name -> prior.isNull() ? session.location(name) : prior.get(name));
        Value planned = States.plan(type.schema(), located, prior);
        if (planned.equals(prior)) {
            return new Plugin.Planned(prior, List.of(), List.of());
        }
        List<String> replacedBy = prior.isNull() ? List.of() : List.copyOf(type.replacedBy(prior, planned));
        return new Plugin.Planned(States.withStatusUnknown(type.schema(), planned), replacedBy, check(located));
    }

    private List<Plugin.Complaint> check(Value config) {
        List<Plugin.Complaint> complaints = new ArrayList<>();
        for (String name : type.inheritedLocation()) {
            if (config.get(name).isNull()) {
                String detail = "Set %s here or in the provider block, or set DROVER_%s."
                        .formatted(name, Ascii.toUpperCase(name));
                return List.of(new Plugin.Complaint("Missing " + name, detail, FieldPath.ROOT));
            }
        }
        Value prefix = config.get("name_prefix");
        if (prefix instanceof Value.Text(String text)
                && (!NAME_PREFIX.matcher(text).matches() || !config.get("name").isNull())) {
            complaints.add(local(
                    "name_prefix",
                    text,
                    "Write up to 54 lower-case letters, digits and hyphens, starting with a letter,"
                            + " and leave out name."));
        }
        for (Problem problem :
                type.validate(prefix.isNull() ? config : ((Value.Obj) config).with("name", Missing.UNKNOWN))) {
            Spelling spelling = type.spell(problem.path(), config);
            complaints.add(complaint(spelling, problem.describe(spelling.name().toString())));
        }
        for (String step : List.of("create", "update", "delete")) {
            if (config.get("timeouts").get(step) instanceof Value.Text(String text)
                    && Spans.parse(text).isEmpty()) {
                complaints.add(local("timeouts." + step, text, Spans.REMEDY));
            }
        }
        return complaints;
    }

    private static Plugin.Complaint local(String name, String value, String remedy) {
        FieldPath path = FieldPath.of(name);
        return complaint(
                new Spelling(path, path), Problem.of(path, value, remedy).describe(name));
    }

    static Plugin.Complaint complaint(Spelling spelling, String detail) {
        return new Plugin.Complaint("Invalid " + spelling.name(), detail, spelling.pointer());
    }
}
