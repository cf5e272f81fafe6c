package dev.drover.terraform;

import com.google.common.base.Suppliers;
import dev.drover.hcl.Complaint;
import dev.drover.hcl.ConfigChecks;
import dev.drover.hcl.HclResource;
import dev.drover.hcl.Missing;
import dev.drover.hcl.Value;
import dev.drover.resources.Kinds;
import dev.drover.terraform.protocol.Plugin;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Validates and plans one resource type.  */
final class Planner {
    private final HclResource<?> type;
    private final Session session;
    private final ConfigChecks<?> checks;

    Planner(HclResource<?> type, Session session) {
        this.type = type;
        this.session = session;
        checks = new ConfigChecks<>(type);
    }

    /** The provider is not configured yet, so a location that is left to it counts as unknown. */
    List<Complaint> validate(Value config) {
        return checks.ofSettings(type.located(config, _ -> Missing.UNKNOWN), Instant.now());
    }

    Plugin.Planned plan(Value prior, Value config) {
        if (config.isNull()) {
            return new Plugin.Planned(Missing.NULL, List.of(), refusalToDelete(prior));
        }
        Value located = type.located(config, name -> prior.isNull() ? session.location(name) : prior.get(name));
        if (type.kind().equals(Kinds.ZONE)) {
            session.notePlanned(
                    config.get("name").textOrEmpty(), config.get("region").textOrEmpty());
        }
        Value planned = States.plan(
                type.schema(),
                located,
                prior,
                Suppliers.memoize(() -> type.asStored(located)),
                Suppliers.memoize(() -> type.asStored(prior)));
        if (planned.equals(prior)) {
            return new Plugin.Planned(prior, List.of(), ConfigChecks.ofSize(prior, located));
        }
        List<String> replacedBy = prior.isNull() ? List.of() : List.copyOf(type.replacedBy(prior, planned));
        return new Plugin.Planned(
                States.withStatusUnknown(type.schema(), planned),
                replacedBy,
                check(prior, located, !replacedBy.isEmpty()));
    }

    private List<Complaint> check(Value prior, Value config, boolean replaces) {
        for (String name : type.inheritedLocation()) {
            if (config.get(name).isNull()) {
                return List.of(Session.missing(name));
            }
        }
        List<Complaint> complaints = new ArrayList<>(checks.ofChange(prior, config, replaces));
        if (replaces) {
            complaints.addAll(refusalToDelete(prior));
        }
        return List.copyOf(complaints);
    }

    static List<Complaint> refusalToDelete(Value prior) {
        return prior.get("deletion_policy").textOrEmpty().equals("PREVENT")
                ? List.of(Complaint.error(
                        "deletion_policy prevents this",
                        "The resource would be deleted. Set deletion_policy to DELETE, and apply that first."))
                : List.of();
    }
}
