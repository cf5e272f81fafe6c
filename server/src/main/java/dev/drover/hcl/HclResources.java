package dev.drover.hcl;

import dev.drover.hcl.Member.Mode;
import dev.drover.hcl.ValueType.Primitive;
import dev.drover.resources.Kinds;
import dev.drover.v1.FieldRules.Scope;
import java.util.List;
import java.util.stream.Stream;

/** Every Terraform resource type. */
public final class HclResources {
    private static final Member TIMEOUTS = Member.local(
            "timeouts",
            Mode.OPTIONAL,
            new Block(Stream.of("create", "update", "delete")
                            .map(step -> Member.local(step, Mode.OPTIONAL, Primitive.STRING))
                            .toList())
                    .type());
    private static final List<Member> PLAIN = List.of(TIMEOUTS);
    private static final List<Member> GROUP = List.of(
            TIMEOUTS,
            Member.local("wait_for_instances", Mode.OPTIONAL, Primitive.BOOL),
            HclResource.pathAs("instance_group", Kinds.GROUP));
    private static final List<Member> PREFIXED =
            List.of(TIMEOUTS, Member.local("name_prefix", Mode.OPTIONAL, Primitive.STRING));

    public static final List<HclResource<?>> ALL = List.of(
            new HclResource<>("drover_zone", Kinds.ZONE, Scope.ANY_SCOPE, PLAIN),
            new HclResource<>("drover_compute_instance_template", Kinds.TEMPLATE, Scope.GLOBAL, PREFIXED),
            new HclResource<>("drover_compute_region_instance_template", Kinds.TEMPLATE, Scope.REGIONAL, PREFIXED),
            new HclResource<>("drover_compute_instance_group_manager", Kinds.GROUP, Scope.ZONAL, GROUP),
            new HclResource<>("drover_compute_region_instance_group_manager", Kinds.GROUP, Scope.REGIONAL, GROUP),
            new HclResource<>("drover_compute_autoscaler", Kinds.AUTOSCALER, Scope.ZONAL, PLAIN),
            new HclResource<>("drover_compute_region_autoscaler", Kinds.AUTOSCALER, Scope.REGIONAL, PLAIN),
            new HclResource<>("drover_compute_health_check", Kinds.HEALTH_CHECK, Scope.GLOBAL, PLAIN),
            new HclResource<>("drover_compute_region_health_check", Kinds.HEALTH_CHECK, Scope.REGIONAL, PLAIN),
            new HclResource<>("drover_compute_reservation", Kinds.RESERVATION, Scope.ZONAL, PREFIXED),
            new HclResource<>("drover_compute_resource_policy", Kinds.RESOURCE_POLICY, Scope.REGIONAL, PREFIXED),
            new HclResource<>("drover_compute_per_instance_config", Kinds.INSTANCE_CONFIG, Scope.ZONAL, PLAIN),
            new HclResource<>(
                    "drover_compute_region_per_instance_config", Kinds.INSTANCE_CONFIG, Scope.REGIONAL, PLAIN),
            new HclResource<>("drover_compute_backend_service", Kinds.BACKEND_SERVICE, Scope.GLOBAL, PLAIN),
            new HclResource<>("drover_quota", Kinds.QUOTA, Scope.ANY_SCOPE, PLAIN));

    private HclResources() {}
}
