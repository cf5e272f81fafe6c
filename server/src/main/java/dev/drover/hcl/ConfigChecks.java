package dev.drover.hcl;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.protobuf.Message;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Kinds;
import dev.drover.resources.Paths;
import dev.drover.resources.Problems;
import dev.drover.resources.Spans;
import dev.drover.resources.UpdateChecks;
import dev.drover.resources.Updates;
import dev.drover.v1.InstanceGroupManager;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** All that can be said of a resource's configuration with no server. The provider and the linter both ask here. */
public final class ConfigChecks<T extends Message> {
    /** With the suffix, a name has at most 63 characters. */
    private static final Pattern NAME_PREFIX = Pattern.compile("[a-z][-a-z0-9]{0,53}");

    private static final Map<String, List<String>> CHOICES = ImmutableMap.of(
            "deletion_policy", List.of("DELETE", "PREVENT", "ABANDON"),
            "wait_for_instances_status", List.of("STABLE", "UPDATED"));

    private final HclResource<T> type;

    public ConfigChecks(HclResource<T> type) {
        this.type = type;
    }

    /** Errors; or if there are none, warnings. */
    public List<Complaint> ofSettings(Value config, Instant now) {
        Problems problems = new Problems();
        T resource = validated(config, problems);
        List<Complaint> complaints = errors(problems, config);
        if (complaints.isEmpty()) {
            type.kind()
                    .advise(resource, problems, now)
                    .forEach(advice -> complaints.add(Complaint.warning(
                            advice.summary(),
                            advice.detail(),
                            type.spell(advice.path(), config).pointer())));
        }
        return complaints;
    }

    /** The settings' errors; or else what depends on the prior state as well, which is null for a new resource. */
    public List<Complaint> ofChange(Value prior, Value config, boolean replaces) {
        Problems problems = new Problems();
        T resource = validated(config, problems);
        List<Complaint> complaints = errors(problems, config);
        if (!complaints.isEmpty()) {
            return complaints;
        }
        if (resource instanceof InstanceGroupManager group) {
            Value kept = replaces ? Missing.NULL : prior;
            checkGroupChange(kept, group, problems);
            complaints.addAll(spelled(problems, config));
            complaints.addAll(ofSize(kept, config));
        }
        if (type.kind().equals(Kinds.TEMPLATE) && replaces && config.get("name").equals(prior.get("name"))) {
            complaints.add(Complaint.warning(
                    "A template with a fixed name is being replaced",
                    "If a group uses it, this will fail: the old one cannot be deleted while it is in use, and the new one cannot be created while its name is taken. "
                            + HclResources.REPLACEMENT_REMEDY,
                    FieldPath.of("name")));
        }
        return complaints;
    }

    private void checkGroupChange(Value prior, InstanceGroupManager written, Problems problems) {
        InstanceGroupManager group = written;
        InstanceGroupManager stored = prior.isNull() ? null : Kinds.GROUP.cast(type.decode(prior, new Problems()));
        if (stored != null) {
            group = Kinds.GROUP.cast(Updates.keep(stored, written));
            Kinds.GROUP.validate(group, problems);
        }
        if (autoscalerOf(prior).isEmpty() && problems.known(FieldPath.of("target_size"))) {
            UpdateChecks.checkPercentages(group, stored, group.getTargetSize(), problems);
        }
    }

    /** A warning that holds even when nothing changes. */
    public static List<Complaint> ofSize(Value prior, Value config) {
        return config.get("target_size").isNull() || autoscalerOf(prior).isEmpty()
                ? List.of()
                : List.of(sizeOfAutoscaledGroup(Paths.name(autoscalerOf(prior))));
    }

    private static String autoscalerOf(Value group) {
        return Iterables.getFirst(group.get("status").elements(), Missing.NULL)
                .get("autoscaler")
                .textOrEmpty();
    }

    public static Complaint sizeOfAutoscaledGroup(String autoscaler) {
        return Complaint.warning(
                "target_size is set on an autoscaled group",
                "The autoscaler '" + autoscaler
                        + "' decides the size unless its mode is OFF, and a regional group refuses a new target_size meanwhile. Remove target_size.",
                FieldPath.of("target_size"));
    }

    private T validated(Value config, Problems problems) {
        boolean named = config.get("name_prefix").isNull();
        T resource = type.kind()
                .normalize(type.decode(named ? config : ((Value.Obj) config).with("name", Missing.UNKNOWN), problems));
        type.kind().validate(resource, problems);
        return resource;
    }

    private List<Complaint> errors(Problems problems, Value config) {
        List<Complaint> complaints = new ArrayList<>(ofLocals(config));
        complaints.addAll(spelled(problems, config));
        return complaints;
    }

    private List<Complaint> spelled(Problems problems, Value config) {
        if (type.inheritedLocation().contains("region") && config.get("region").equals(new Value.Text(""))) {
            // The rules would take it for a zonal or a global resource.
            return List.of(Complaint.invalid("region", "", "Name one, or leave it out to use the provider's."));
        }
        return problems.list().stream()
                .map(problem -> {
                    Spelling spelling = type.spell(problem.path(), config);
                    boolean prefixWouldDo = problem.path().equals(FieldPath.of("name"))
                            && config.get("name").isNull()
                            && type.schema().members().stream()
                                    .anyMatch(member -> member.name().equals("name_prefix"));
                    return Complaint.invalid(
                            spelling,
                            problem.describe(spelling.name().toString())
                                    + (prefixWouldDo ? " Or set name_prefix." : ""));
                })
                .toList();
    }

    private static List<Complaint> ofLocals(Value config) {
        List<Complaint> complaints = new ArrayList<>();
        if (config.get("name_prefix") instanceof Value.Text(String text)
                && (!NAME_PREFIX.matcher(text).matches() || config.get("name") instanceof Value.Text)) {
            complaints.add(
                    Complaint.invalid(
                            "name_prefix",
                            text,
                            "Write up to 54 lower-case letters, digits and hyphens, starting with a letter, and leave out name."));
        }
        CHOICES.forEach((name, choices) -> {
            if (config.get(name) instanceof Value.Text(String text) && !text.isEmpty() && !choices.contains(text)) {
                complaints.add(Complaint.invalid(name, text, "Write one of " + String.join(", ", choices) + "."));
            }
        });
        for (String step : List.of("create", "update", "delete")) {
            if (config.get("timeouts").get(step) instanceof Value.Text(String text)
                    && Spans.parse(text).isEmpty()) {
                complaints.add(Complaint.invalid("timeouts." + step, text, Spans.REMEDY));
            }
        }
        return complaints;
    }
}
