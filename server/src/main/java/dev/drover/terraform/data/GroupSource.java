package dev.drover.terraform.data;

import dev.drover.hcl.Value;
import dev.drover.hcl.ValueType;
import dev.drover.hcl.ValueType.Primitive;
import dev.drover.resources.Fields;
import dev.drover.resources.Kinds;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceStatus;
import dev.drover.v1.ManagedInstance;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** @param scope {@code zone} or {@code region} */
record GroupSource(String scope) implements Source {
    @Override
    public String typeName() {
        return scope.equals("zone") ? "drover_compute_instance_group" : "drover_compute_region_instance_group";
    }

    @Override
    public String summary() {
        return "A group's instances, as they are when it is read.";
    }

    @Override
    public List<Attribute> attributes() {
        ValueType details = new ValueType.ListOf(Attribute.object(Stream.concat(
                        Stream.of(
                                        "name",
                                        "instance",
                                        "zone",
                                        "status",
                                        "current_action",
                                        "health",
                                        "instance_template",
                                        "host")
                                .map(name -> Attribute.output(name, Primitive.STRING, "")),
                        Stream.of(Attribute.output("port", Primitive.NUMBER, "")))
                .toArray(Attribute[]::new)));
        return List.of(
                Attribute.input("name", "The group's name. Set this or `self_link`."),
                Attribute.input("self_link", "The group's `id` or `instance_group`."),
                Attribute.inherited("project"),
                Attribute.inherited(scope),
                Attribute.output("id", Primitive.STRING, "The group's path."),
                Attribute.output("size", Primitive.NUMBER, "How many instances run."),
                Attribute.output("target_size", Primitive.NUMBER, "The size in force, whoever set it."),
                scope.equals("zone")
                        ? Attribute.output("instances", new ValueType.SetOf(Primitive.STRING), "The instances' paths.")
                        : Attribute.output("instances", details, "The same as `managed_instances`."),
                Attribute.output("managed_instances", details, "Each instance, in order of name."));
    }

    @Override
    public Map<String, ?> read(Value config, Reader reader) {
        String path = Source.path(config, reader, scope, Kinds.GROUP.collection());
        InstanceGroupManager group = reader.call(server ->
                server.resources(InstanceGroupManager.getDefaultInstance()).get(path));
        List<ManagedInstance> instances = reader.call(server -> server.instancesOf(path));
        List<Map<String, ?>> details =
                instances.stream().<Map<String, ?>>map(GroupSource::details).toList();
        return Map.of(
                "name",
                group.getName(),
                "self_link",
                path,
                "project",
                group.getProject(),
                scope,
                Fields.text(group, scope),
                "id",
                path,
                "size",
                instances.stream()
                        .filter(instance -> instance.getInstanceStatus() == InstanceStatus.Value.RUNNING)
                        .count(),
                "target_size",
                group.getStatus().getTargetSize(),
                "instances",
                scope.equals("zone")
                        ? instances.stream().map(ManagedInstance::getInstance).toList()
                        : details,
                "managed_instances",
                details);
    }

    private static Map<String, ?> details(ManagedInstance instance) {
        return Map.of(
                "name", instance.getName(),
                "instance", instance.getInstance(),
                "zone", instance.getZone(),
                "status", instance.getInstanceStatus(),
                "current_action", instance.getCurrentAction(),
                "health", instance.getHealth(),
                "instance_template", instance.getVersion().getInstanceTemplate(),
                "host", instance.getEndpoint().getHost(),
                "port", instance.getEndpoint().getPort());
    }
}
