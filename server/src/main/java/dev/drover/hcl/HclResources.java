package dev.drover.hcl;

import com.google.protobuf.Message;
import dev.drover.hcl.Member.Mode;
import dev.drover.hcl.ValueType.Primitive;
import dev.drover.resources.Kind;
import dev.drover.resources.Kinds;
import dev.drover.v1.FieldRules.Scope;
import java.util.List;
import java.util.stream.Stream;

/** Every Terraform resource type. */
public final class HclResources {
    public static final String REPLACEMENT_REMEDY =
            "To replace one that is in use, give it name_prefix in place of name, and lifecycle { create_before_destroy = true }.";

    private static final Member NAME_PREFIX = text("name_prefix");

    private static final List<Member> GROUP = List.of(
            Member.local("wait_for_instances", Mode.OPTIONAL, Primitive.BOOL),
            text("wait_for_instances_status"),
            HclResource.alias("instance_group", Kinds.GROUP, "path", Primitive.STRING),
            HclResource.alias("fingerprint", Kinds.GROUP, "etag", Primitive.STRING),
            HclResource.alias("instance_group_manager_id", Kinds.GROUP, "id", Primitive.NUMBER),
            Member.local("operation", Mode.COMPUTED, Primitive.STRING));

    private static final List<Member> TEMPLATE = List.of(
            NAME_PREFIX,
            HclResource.alias("self_link_unique", Kinds.TEMPLATE, "path", Primitive.STRING),
            HclResource.alias("numeric_id", Kinds.TEMPLATE, "id", Primitive.STRING),
            HclResource.alias("metadata_fingerprint", Kinds.TEMPLATE, "etag", Primitive.STRING),
            HclResource.alias("tags_fingerprint", Kinds.TEMPLATE, "etag", Primitive.STRING),
            HclResource.alias(
                    "effective_labels", Kinds.TEMPLATE, "properties.labels", new ValueType.MapOf(Primitive.STRING)),
            HclResource.alias(
                    "terraform_labels", Kinds.TEMPLATE, "properties.labels", new ValueType.MapOf(Primitive.STRING)));

    public static final List<HclResource<?>> ALL = List.of(
            type("zone", Kinds.ZONE, Scope.ANY_SCOPE, List.of()),
            type("quota", Kinds.QUOTA, Scope.ANY_SCOPE, List.of()),
            type(
                    "compute_instance_template",
                    Kinds.TEMPLATE,
                    Scope.GLOBAL,
                    Stream.concat(TEMPLATE.stream(), Stream.of(text("region"))).toList()),
            type("compute_region_instance_template", Kinds.TEMPLATE, Scope.REGIONAL, TEMPLATE),
            type("compute_instance_group_manager", Kinds.GROUP, Scope.ZONAL, GROUP),
            type("compute_region_instance_group_manager", Kinds.GROUP, Scope.REGIONAL, GROUP),
            type("compute_autoscaler", Kinds.AUTOSCALER, Scope.ZONAL, List.of()),
            type("compute_region_autoscaler", Kinds.AUTOSCALER, Scope.REGIONAL, List.of()),
            type("compute_health_check", Kinds.HEALTH_CHECK, Scope.GLOBAL, List.of()),
            type("compute_region_health_check", Kinds.HEALTH_CHECK, Scope.REGIONAL, List.of()),
            type("compute_reservation", Kinds.RESERVATION, Scope.ZONAL, List.of(NAME_PREFIX)),
            type("compute_resource_policy", Kinds.RESOURCE_POLICY, Scope.REGIONAL, List.of(NAME_PREFIX)),
            type("compute_per_instance_config", Kinds.INSTANCE_CONFIG, Scope.ZONAL, List.of()),
            type("compute_region_per_instance_config", Kinds.INSTANCE_CONFIG, Scope.REGIONAL, List.of()),
            type("compute_backend_service", Kinds.BACKEND_SERVICE, Scope.GLOBAL, List.of()),
            type("compute_region_backend_service", Kinds.BACKEND_SERVICE, Scope.REGIONAL, List.of()));

    private HclResources() {}

    private static Member text(String name) {
        return Member.local(name, Mode.OPTIONAL, Primitive.STRING);
    }

    private static <T extends Message> HclResource<T> type(String name, Kind<T> kind, Scope scope, List<Member> own) {
        Member timeouts = Member.local(
                "timeouts", Mode.OPTIONAL, new Block(List.of(text("create"), text("update"), text("delete"))).type());
        return new HclResource<>(
                "drover_" + name,
                kind,
                scope,
                Stream.concat(own.stream(), Stream.of(text("deletion_policy"), timeouts))
                        .toList());
    }
}
