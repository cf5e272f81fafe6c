package dev.drover.control.catalog;

import dev.drover.control.access.Caller;
import dev.drover.control.state.Fleet;
import dev.drover.resources.FieldPath;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Problems;
import dev.drover.resources.Refusal;
import dev.drover.resources.ZoneSettings;
import dev.drover.v1.AccessRole;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.PerInstanceConfig;
import dev.drover.v1.Zone;
import java.util.List;

/** Judges what a group would run against what its zones' drivers can do, and who may use them. */
record ZoneFit(List<Zone> zones) {
    /** With a per-instance config and the zone's settings, an order to a driver then fits in gRPC's usual 4 MiB. */
    private static final int LARGEST_TEMPLATE = 3 << 20;

    private static final int LARGEST_CONFIG = 512 << 10;

    /** Only the zones in which something really runs. */
    static ZoneFit of(Fleet fleet, InstanceGroupManager group) {
        return new ZoneFit(GroupRules.zones(group).stream()
                .map(fleet::zone)
                .filter(fleet::runsAnything)
                .toList());
    }

    void check(InstanceGroupManager group, InstanceTemplate template, FieldPath field, Problems problems) {
        int bytes = template.getProperties().getSerializedSize()
                + group.getAllInstancesConfig().getSerializedSize();
        if (!zones.isEmpty() && bytes > LARGEST_TEMPLATE) {
            problems.add(
                    field,
                    template.getPath(),
                    "With the group's all_instances_config it has " + bytes + " bytes, and a driver takes at most "
                            + LARGEST_TEMPLATE + ". Have the instance fetch its large metadata.");
        }
        ZoneSettings.usedBy(template.getProperties())
                .forEach((setting, value) -> zones.stream()
                        .filter(zone -> zone.getRestrictions().containsRefusedSettings(setting))
                        .findFirst()
                        .ifPresent(zone -> problems.add(
                                field,
                                template.getPath(),
                                "The zone '%s' cannot honour %s = %s: %s."
                                        .formatted(
                                                zone.getName(),
                                                setting,
                                                value,
                                                zone.getRestrictions().getRefusedSettingsOrThrow(setting)))));
        for (Zone zone : zones) {
            String user = zone.getRestrictions().getOnlyUser();
            if (!user.isEmpty() && zone.hasRunAs() && !zone.getRunAs().equals(user)) {
                problems.add(
                        field,
                        template.getPath(),
                        "The zone '%s' has run_as = %s, but its server or agent runs as '%s' and cannot switch users. Change run_as, or run that as root."
                                .formatted(zone.getName(), zone.getRunAs(), user));
            }
        }
    }

    void check(PerInstanceConfig config) {
        int bytes = config.getPreservedState().getSerializedSize();
        if (!zones.isEmpty() && bytes > LARGEST_CONFIG) {
            throw Refusal.invalid(
                    "preserved_state",
                    bytes + " bytes",
                    "A driver takes at most " + LARGEST_CONFIG + ". Have the instance fetch its large metadata.");
        }
    }

    /** An instance that runs as the server's user can read the server's token, and so do all that an admin can. */
    void requireRightToRunCode() {
        if (Caller.current().has(AccessRole.ADMIN, "")) {
            return;
        }
        for (Zone zone : zones) {
            String user = zone.getRestrictions().getOnlyUser();
            if (zone.hasRunAs() || zone.getDriver() == Zone.Driver.NOMAD) {
                continue;
            }
            if (!zone.hasRestrictions()) {
                throw new Refusal(
                        Refusal.Code.FORBIDDEN,
                        "The zone '" + zone.getName()
                                + "' has not yet said as whom it runs instances, so only an admin of every project (*) may use it. Try again once it is up.");
            }
            if (!user.isEmpty()) {
                throw new Refusal(
                        Refusal.Code.FORBIDDEN,
                        "Instances in the zone '%s' run as '%s', the user of its server or agent, and could read its token. So only an admin of every project (*) may choose what runs there. An admin can run it as root, or accept the risk by setting the zone's run_as to '%s'."
                                .formatted(zone.getName(), user, user));
            }
        }
    }
}
