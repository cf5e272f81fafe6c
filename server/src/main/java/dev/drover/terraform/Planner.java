package dev.drover.terraform;

import com.google.common.base.Ascii;
import dev.drover.hcl.HclResource;
import dev.drover.hcl.Member;
import dev.drover.hcl.Missing;
import dev.drover.hcl.Spelling;
import dev.drover.hcl.Value;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Fields;
import dev.drover.resources.Problem;
import dev.drover.resources.Spans;
import dev.drover.terraform.protocol.Plugin;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Validates and plans one resource type. It never needs the server. */
final class Planner {
    private static final List<String> LOCATION = List.of("project", "zone", "region");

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
        for (Member member : type.schema().members()) {
            if (LOCATION.contains(member.name())
                    && member.mode() == Member.Mode.DEFAULTED
                    && config.get(member.name()).isNull()) {
                located = located.with(member.name(), fallback.apply(member.name()));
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
        List<String> replacedBy = prior.isNull() ? List.of() : replacedBy(prior, planned);
        return new Plugin.Planned(States.withStatusUnknown(type.schema(), planned), replacedBy, check(located));
    }

    private List<String> replacedBy(Value prior, Value planned) {
        Value before = type.asStored(prior);
        Value after = type.asStored(planned);
        return type.schema().members().stream()
                .filter(member -> !member.isLocal() && member.mode() != Member.Mode.COMPUTED)
                .filter(member -> !type.isUpdatable()
                        || member.route().stream()
                                .anyMatch(field -> Fields.rules(field).getImmutable()))
                .map(Member::name)
                .filter(name ->
                        !planned.get(name).isWhollyKnown() || !before.get(name).equals(after.get(name)))
                .toList();
    }

    private List<Plugin.Complaint> check(Value config) {
        List<Plugin.Complaint> complaints = new ArrayList<>();
        for (String name : LOCATION) {
            if (type.has(name) && config.get(name).isNull()) {
                String detail = "Set %s here or in the provider block, or set DROVER_%s."
                        .formatted(name, Ascii.toUpperCase(name));
                return List.of(new Plugin.Complaint("Missing " + name, detail, FieldPath.ROOT));
            }
        }
        for (Problem problem : type.validate(config)) {
            Spelling spelling = type.spell(problem.path(), config);
            complaints.add(complaint(spelling, problem.describe(spelling.name().toString())));
        }
        for (String step : List.of("create", "update", "delete")) {
            if (config.get("timeouts").get(step) instanceof Value.Text(String text)
                    && Spans.parse(text).isEmpty()) {
                FieldPath path = FieldPath.of("timeouts").field(step);
                complaints.add(complaint(
                        new Spelling(path, path),
                        Problem.of(path, text, Spans.REMEDY).describe(path.toString())));
            }
        }
        return complaints;
    }

    static Plugin.Complaint complaint(Spelling spelling, String detail) {
        return new Plugin.Complaint("Invalid " + spelling.name(), detail, spelling.pointer());
    }
}
