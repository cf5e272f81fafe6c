package dev.drover.control.catalog;

import dev.drover.control.state.Fleet;
import dev.drover.resources.Kinds;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.Zone;
import java.util.List;

/** One catalog for each kind of resource. */
public final class Catalogs {
    public final Catalog<Zone> zones;
    public final Catalog<InstanceTemplate> templates;
    public final Catalog<InstanceGroupManager> groups;
    public final Catalog<Autoscaler> autoscalers;

    public Catalogs(Workplace at) {
        Fleet fleet = at.fleet();
        zones = new Catalog<>(Kinds.ZONE, fleet.zones, new ZoneSteward(fleet), at);
        templates = new Catalog<>(Kinds.TEMPLATE, fleet.templates, new Steward<>() {}, at);
        groups = new Catalog<>(Kinds.GROUP, fleet.groups, new GroupSteward(fleet, at.reconciler()), at);
        autoscalers = new Catalog<>(Kinds.AUTOSCALER, fleet.autoscalers, new AutoscalerSteward(fleet), at);
    }

    public List<Catalog<?>> all() {
        return List.of(zones, templates, groups, autoscalers);
    }
}
