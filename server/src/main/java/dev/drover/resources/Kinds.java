package dev.drover.resources;

import com.google.protobuf.Message;
import dev.drover.state.PlainRecord;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.BackendService;
import dev.drover.v1.HealthCheck;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.PerInstanceConfig;
import dev.drover.v1.Quota;
import dev.drover.v1.Reservation;
import dev.drover.v1.ResourcePolicy;
import dev.drover.v1.Zone;
import java.util.List;
import java.util.stream.Stream;

/** Every kind of resource. */
public final class Kinds {
    public static final Kind<Zone> ZONE = new Kind<>("zones", Zone.getDefaultInstance(), new ZoneRules());
    public static final Kind<InstanceTemplate> TEMPLATE =
            Kind.global("instanceTemplates", InstanceTemplate.getDefaultInstance(), new TemplateRules());
    public static final Kind<InstanceGroupManager> GROUP =
            new Kind<>("instanceGroupManagers", InstanceGroupManager.getDefaultInstance(), new GroupChecks());
    public static final Kind<Autoscaler> AUTOSCALER =
            new Kind<>("autoscalers", Autoscaler.getDefaultInstance(), new AutoscalerRules());
    public static final Kind<HealthCheck> HEALTH_CHECK =
            Kind.global("healthChecks", HealthCheck.getDefaultInstance(), new HealthCheckRules());
    public static final Kind<Reservation> RESERVATION =
            new Kind<>("reservations", Reservation.getDefaultInstance(), new Kind.Rules<>() {});
    public static final Kind<ResourcePolicy> RESOURCE_POLICY =
            new Kind<>("resourcePolicies", ResourcePolicy.getDefaultInstance(), new Kind.Rules<>() {});
    public static final Kind<Quota> QUOTA = new Kind<>("quotas", Quota.getDefaultInstance(), new Kind.Rules<>() {});
    public static final Kind<PerInstanceConfig> INSTANCE_CONFIG =
            new Kind<>("perInstanceConfigs", PerInstanceConfig.getDefaultInstance(), new InstanceConfigRules());

    public static final Kind<BackendService> BACKEND_SERVICE =
            Kind.global("backendServices", BackendService.getDefaultInstance(), new BackendServiceRules());

    /** What configurations refer to, and only an emulator keeps. */
    public static final List<Kind<PlainRecord>> PLAIN = Stream.of(
                    "networks", "subnetworks", "firewalls", "httpHealthChecks", "httpsHealthChecks", "targetPools")
            .map(collection -> Kind.global(collection, PlainRecord.getDefaultInstance(), new Kind.Rules<>() {}))
            .toList();

    private static final List<Kind<?>> ALL = List.of(
            ZONE,
            TEMPLATE,
            GROUP,
            AUTOSCALER,
            HEALTH_CHECK,
            RESERVATION,
            RESOURCE_POLICY,
            QUOTA,
            INSTANCE_CONFIG,
            BACKEND_SERVICE);

    private Kinds() {}

    public static Kind<?> of(Message resource) {
        return ALL.stream()
                .filter(kind -> kind.prototype().getClass().isInstance(resource))
                .findFirst()
                .orElseThrow();
    }

    static Kind<?> named(String collection) {
        return ALL.stream()
                .filter(kind -> kind.collection().equals(collection))
                .findFirst()
                .orElseThrow();
    }
}
