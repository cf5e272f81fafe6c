package dev.drover.resources;

import dev.drover.v1.Autoscaler;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.Zone;
import java.util.List;
import java.util.Optional;

/** Every kind of resource. */
public final class Kinds {
    public static final Kind<Zone> ZONE = new Kind<>("zones", Zone.class, Zone.getDefaultInstance(), new ZoneRules());
    public static final Kind<InstanceTemplate> TEMPLATE = new Kind<>(
            "instanceTemplates", InstanceTemplate.class, InstanceTemplate.getDefaultInstance(), new TemplateRules());
    public static final Kind<InstanceGroupManager> GROUP = new Kind<>(
            "instanceGroupManagers",
            InstanceGroupManager.class,
            InstanceGroupManager.getDefaultInstance(),
            new GroupRules());
    public static final Kind<Autoscaler> AUTOSCALER =
            new Kind<>("autoscalers", Autoscaler.class, Autoscaler.getDefaultInstance(), new AutoscalerRules());

    public static final List<Kind<?>> ALL = List.of(ZONE, TEMPLATE, GROUP, AUTOSCALER);

    private Kinds() {}

    public static Optional<Kind<?>> named(String collection) {
        return ALL.stream().filter(kind -> kind.collection().equals(collection)).findFirst();
    }
}
