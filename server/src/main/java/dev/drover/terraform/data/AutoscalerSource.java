package dev.drover.terraform.data;

import com.google.common.collect.Maps;
import dev.drover.hcl.Value;
import dev.drover.hcl.ValueType;
import dev.drover.hcl.ValueType.Primitive;
import dev.drover.resources.AutoscalerRules;
import dev.drover.resources.Fields;
import dev.drover.resources.Kinds;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.ScalingSchedule;
import dev.drover.v1.ScheduleStatus;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;

/** @param scope {@code zone} or {@code region} */
record AutoscalerSource(String scope) implements Source {
    private static final int STARTS = 10;

    @Override
    public String typeName() {
        return scope.equals("zone") ? "drover_compute_autoscaler" : "drover_compute_region_autoscaler";
    }

    @Override
    public String summary() {
        return "An autoscaler's status, and its schedules' next starts by the server's clock.";
    }

    @Override
    public List<Attribute> attributes() {
        return List.of(
                Attribute.input("name", "The autoscaler's name. Set this or `self_link`."),
                Attribute.input("self_link", "The autoscaler's `id`."),
                Attribute.inherited("project"),
                Attribute.inherited(scope),
                Attribute.output("id", Primitive.STRING, "Its path."),
                Attribute.output("target", Primitive.STRING, "Its group's path."),
                Attribute.output("status", Primitive.STRING, "`PENDING`, `ACTIVE` or `ERROR`."),
                Attribute.output("recommended_size", Primitive.NUMBER, "In every mode."),
                Attribute.output(
                        "status_details",
                        new ValueType.ListOf(Attribute.object(text("type"), text("message"))),
                        "Its warnings and errors."),
                Attribute.output(
                        "scaling_schedule_status",
                        new ValueType.MapOf(Attribute.object(
                                text("state"),
                                text("last_start_time"),
                                text("next_start_time"),
                                Attribute.output("next_starts", new ValueType.ListOf(Primitive.STRING), ""))),
                        "By schedule. `next_starts` has up to " + STARTS + ", in UTC."));
    }

    private static Attribute text(String name) {
        return Attribute.output(name, Primitive.STRING, "");
    }

    @Override
    public Map<String, ?> read(Value config, Reader reader) {
        String path = Source.path(config, reader, scope, Kinds.AUTOSCALER.collection());
        Autoscaler autoscaler = reader.call(
                server -> server.resources(Autoscaler.getDefaultInstance()).get(path));
        return Map.of(
                "name",
                autoscaler.getName(),
                "self_link",
                path,
                "project",
                autoscaler.getProject(),
                scope,
                Fields.text(autoscaler, scope),
                "id",
                path,
                "target",
                autoscaler.getTarget(),
                "status",
                autoscaler.getStatus(),
                "recommended_size",
                autoscaler.getRecommendedSize(),
                "status_details",
                autoscaler.getStatusDetailsList().stream()
                        .map(detail -> Map.of("type", detail.getType(), "message", detail.getMessage()))
                        .toList(),
                "scaling_schedule_status",
                Maps.transformEntries(
                        autoscaler.getScalingScheduleStatusMap(),
                        (name, status) ->
                                schedule(autoscaler.getAutoscalingPolicy().getScalingSchedulesOrThrow(name), status)));
    }

    private static Map<String, ?> schedule(ScalingSchedule schedule, ScheduleStatus status) {
        List<Instant> starts = status.getNextStartTime().isEmpty()
                ? List.of()
                : AutoscalerRules.starts(schedule)
                        .after(OffsetDateTime.parse(status.getNextStartTime())
                                .toInstant()
                                .minusMillis(1))
                        .limit(STARTS)
                        .toList();
        return Map.of(
                "state",
                status.getState(),
                "last_start_time",
                status.getLastStartTime(),
                "next_start_time",
                status.getNextStartTime(),
                "next_starts",
                starts);
    }
}
