package dev.drover.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.FieldMask;
import com.google.protobuf.Message;
import dev.drover.control.ControlPlane;
import dev.drover.control.catalog.Catalog;
import dev.drover.resources.Fields;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import dev.drover.state.Instance;
import dev.drover.v1.ActRequest;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.CustomMetric;
import dev.drover.v1.DeleteRequest;
import dev.drover.v1.DistributionPolicy;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.Redistribution;
import dev.drover.v1.ScalingSchedule;
import dev.drover.v1.UpdatePolicy;
import dev.drover.v1.WriteMetricRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.random.RandomGenerator;

/** Makes random requests, and remembers which were acknowledged. */
final class Operator {
    static final List<String> ZONES = List.of("local-a", "local-b", "local-c");
    static final int SCHEDULED_SIZE = 4;
    static final int LARGEST_SIZE = 7;

    private static final List<String> NAMES = List.of("g", "h");
    private static final List<DistributionPolicy.Shape> SHAPES = List.of(
            DistributionPolicy.Shape.EVEN,
            DistributionPolicy.Shape.BALANCED,
            DistributionPolicy.Shape.ANY,
            DistributionPolicy.Shape.ANY_SINGLE_ZONE);

    /** Each write gives its resource a description that is a higher number. */
    private record Write(String path, int number, CompletableFuture<?> reply) {}

    private record Deletion(String path, int number, CompletableFuture<?> reply) {}

    private final RandomGenerator random;
    private final FaultyStore store;
    private final List<Write> writes = new ArrayList<>();
    private final List<Deletion> deletions = new ArrayList<>();
    private int count;

    Operator(RandomGenerator random, FaultyStore store) {
        this.random = random;
        this.store = store;
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String anyGroup() {
        return "projects/default/regions/local/instanceGroupManagers/" + any(NAMES);
    }

    void writeGroup(ControlPlane plane) {
        String path = anyGroup();
        InstanceGroupManager stored =
                store.rows("groups", InstanceGroupManager.class).get(path);
        InstanceGroupManager.Builder group = stored == null
                ? InstanceGroupManager.newBuilder().setName(Paths.name(path)).setRegion("local")
                : stored.toBuilder().clearEtag();
        if (stored == null || random.nextInt(4) == 0) {
            group.getDistributionPolicyBuilder()
                    .setTargetShape(any(SHAPES))
                    .clearZones()
                    .addAllZones(random.nextInt(4) == 0 ? ZONES.subList(0, 2) : ZONES);
            group.clearUpdatePolicy()
                    .getUpdatePolicyBuilder()
                    .setType(random.nextBoolean() ? UpdatePolicy.Type.PROACTIVE : UpdatePolicy.Type.OPPORTUNISTIC)
                    .setInstanceRedistributionType(
                            group.getDistributionPolicy().getTargetShape() == DistributionPolicy.Shape.EVEN
                                    ? Redistribution.Type.PROACTIVE
                                    : Redistribution.Type.NONE);
            group.clearAutoHealingPolicies();
            if (random.nextBoolean()) {
                group.addAutoHealingPoliciesBuilder().setHealthCheck("check").setInitialDelaySec(10);
            }
        }
        if (stored == null || random.nextBoolean()) {
            group.clearVersions().addVersionsBuilder().setInstanceTemplate(any(List.of("one", "two")));
        }
        if (stored == null || random.nextBoolean()) {
            group.setTargetSize(random.nextInt(LARGEST_SIZE + 1));
        }
        if (random.nextInt(8) == 0) {
            group.setTargetStoppedSize(random.nextInt(2)).setTargetSuspendedSize(random.nextInt(2));
        }
        put(
                plane.catalogs.groups,
                path,
                group.setDescription(Integer.toString(++count)).build(),
                stored == null);
    }

    void writeAutoscaler(ControlPlane plane) {
        String name = any(NAMES);
        Autoscaler.Builder autoscaler = Autoscaler.newBuilder()
                .setName(name)
                .setRegion("local")
                .setTarget(name)
                .setDescription(Integer.toString(++count));
        autoscaler
                .getAutoscalingPolicyBuilder()
                .setMinNumReplicas(random.nextInt(2))
                .setMaxNumReplicas(random.nextInt(2, LARGEST_SIZE + 1))
                .addCustomMetricUtilizations(
                        CustomMetric.newBuilder().setMetric("jobs").setSingleInstanceAssignment(1))
                .putScalingSchedules(
                        "s",
                        ScalingSchedule.newBuilder()
                                .setSchedule("10 0-12 * * *")
                                .setDurationSec(600)
                                .setMinRequiredReplicas(SCHEDULED_SIZE)
                                .build());
        String path = "projects/default/regions/local/autoscalers/" + name;
        put(
                plane.catalogs.autoscalers,
                path,
                autoscaler.build(),
                !store.rows("autoscalers", Autoscaler.class).containsKey(path));
    }

    private <T extends Message> void put(Catalog<T> catalog, String path, T resource, boolean isNew) {
        writes.add(new Write(
                path,
                count,
                isNew ? catalog.create(resource, "") : catalog.update(resource, FieldMask.getDefaultInstance())));
    }

    void delete(ControlPlane plane) {
        boolean group = random.nextBoolean();
        String path = group ? anyGroup() : anyGroup().replace("instanceGroupManagers", "autoscalers");
        deletions.add(new Deletion(
                path,
                ++count,
                (group ? plane.catalogs.groups : plane.catalogs.autoscalers)
                        .delete(DeleteRequest.newBuilder().setPath(path).build())));
    }

    void pushLoad(ControlPlane plane) {
        pushLoad(plane, anyGroup(), random.nextInt(12));
    }

    static void pushLoad(ControlPlane plane, String group, int jobs) {
        var _ = plane.scaling.writeMetric(WriteMetricRequest.newBuilder()
                .setPath(group)
                .setMetric("jobs")
                .setValue(jobs)
                .build());
    }

    void actOnAnInstance(ControlPlane plane) {
        List<Instance> instances =
                List.copyOf(store.rows("instances", Instance.class).values());
        if (!instances.isEmpty()) {
            Instance instance = any(instances);
            var _ = plane.groups.act(ActRequest.newBuilder()
                    .setPath(instance.getGroup())
                    .addInstances(instance.getName())
                    .setVerb(any(List.of(
                            ActRequest.Verb.DELETE,
                            ActRequest.Verb.RECREATE,
                            ActRequest.Verb.ABANDON,
                            ActRequest.Verb.BUSY,
                            ActRequest.Verb.RETIRE)))
                    .build());
        }
    }

    private static boolean isAcknowledged(CompletableFuture<?> reply) {
        if (reply.state() == Future.State.FAILED) {
            assertThat(reply.exceptionNow()).isInstanceOf(Refusal.class);
        }
        return reply.state() == Future.State.SUCCESS;
    }

    private OptionalInt storedNumber(String path) {
        Message row = store.rows(path.contains("/autoscalers/") ? "autoscalers" : "groups", Message.class)
                .get(path);
        return row == null ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(Fields.text(row, "description")));
    }

    /** Only a later request may have undone one that was acknowledged. */
    void checkNothingIsLost() {
        for (Write write : writes) {
            OptionalInt stored = storedNumber(write.path());
            if (isAcknowledged(write.reply())
                    && (stored.isPresent()
                            ? stored.getAsInt() < write.number()
                            : deletions.stream()
                                    .noneMatch(deletion -> deletion.path().equals(write.path())
                                            && deletion.number() > write.number()))) {
                throw new AssertionError(write + " was acknowledged, but the store has " + stored);
            }
        }
        for (Deletion deletion : deletions) {
            if (isAcknowledged(deletion.reply())
                    && storedNumber(deletion.path()).orElse(Integer.MAX_VALUE) < deletion.number()) {
                throw new AssertionError(deletion + " was acknowledged, but the store still has it");
            }
        }
    }
}
