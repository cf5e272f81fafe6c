package dev.drover.engine.group;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Paths;
import dev.drover.state.GroupState;
import dev.drover.state.Instance;
import dev.drover.state.Instance.Phase;
import dev.drover.state.Revision;
import dev.drover.v1.Health;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.PerInstanceConfig;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Facts about one instance. */
public final class Instances {
    private static final String TEMPLATE_KEY = "instance-template";
    private static final String GROUP_KEY = "created-by";

    /** The keys that every instance's metadata has. */
    public static final Set<String> BUILT_IN_METADATA = Set.of(TEMPLATE_KEY, GROUP_KEY);

    private Instances() {}

    public static long initializedAt(Instance instance, int initializationSec) {
        return instance.getRunningSince() + initializationSec * 1000L;
    }

    public static Optional<Instance> newestOnDuty(Collection<Instance> instances) {
        Instance newest = null;
        for (Instance instance : instances) {
            if (isOnDuty(instance) && (newest == null || instance.getLaunchedAt() > newest.getLaunchedAt())) {
                newest = instance;
            }
        }
        return Optional.ofNullable(newest);
    }

    public static String path(Instance instance) {
        return Paths.instance(Paths.project(instance.getGroup()), instance.getZone(), instance.getName());
    }

    public static boolean isLeaving(Instance instance) {
        return instance.getAction() == InstanceAction.Value.DELETING
                || instance.getAction() == InstanceAction.Value.ABANDONING;
    }

    /** Whether it counts toward the size for its role. */
    public static boolean isMember(Instance instance) {
        return !isLeaving(instance) && !instance.getSuperseded();
    }

    /** Whether it counts toward the target size. */
    public static boolean isActiveMember(Instance instance) {
        return isMember(instance) && instance.getRole() == Instance.Role.SERVING;
    }

    /** All that is left of it is a stop that its lost zone cannot be told of, which its group does not wait for. */
    public static boolean isLeftBehind(Instance instance) {
        return instance.getLost() && isLeaving(instance);
    }

    public static boolean isRunning(Instance instance) {
        return instance.getPhase() == Phase.RUNNING;
    }

    /** Running as far as the store knows, and no standby. {@link Serving} says whether it serves. */
    public static boolean isOnDuty(Instance instance) {
        return isRunning(instance) && instance.getRole() == Instance.Role.SERVING;
    }

    /** Running or draining. No vote of an autoscaler depends on any other. */
    public static boolean isAtWork(@Nullable Instance instance) {
        return instance != null && (isRunning(instance) || instance.getPhase() == Phase.DRAINING);
    }

    /** On its way to a stop, and to take no new work. */
    public static boolean isDraining(Instance instance) {
        return instance.getPhase() == Phase.DRAINING || instance.getPhase() == Phase.STOPPING;
    }

    public static String machineType(Instance instance, dev.drover.state.GroupStateOrBuilder state) {
        return instance.getMachineType().isEmpty()
                ? state.getRevisionsOrThrow(instance.getRevision())
                        .getProperties()
                        .getMachineType()
                : instance.getMachineType();
    }

    /** What its CPU use is a share of: its cap, or else the cores of its machine type. */
    public static double cores(Instance instance) {
        return instance.getClaim().getCpuCores() > 0
                ? instance.getClaim().getCpuCores()
                : instance.getClaim().getCpus();
    }

    /** Whether its driver may have something of it running. */
    public static boolean hasRun(Instance instance) {
        return switch (instance.getPhase()) {
            case STARTING, RUNNING, DRAINING, STOPPING, SUSPENDING, SUSPENDED -> true;
            default -> false;
        };
    }

    public static boolean isUnhealthy(Instance instance) {
        return instance.getHealth() == Health.State.UNHEALTHY || instance.getHealth() == Health.State.TIMEOUT;
    }

    /** Running, verified, and not known to be unhealthy. */
    public static boolean isAvailable(Instance instance) {
        return isRunning(instance) && instance.getAction() == InstanceAction.Value.NONE && !isUnhealthy(instance);
    }

    /** Whether its name and data must survive repair and update. */
    public static boolean isStateful(Instance instance, InstanceGroupManager group, boolean hasConfig) {
        return GroupRules.hasStatefulPolicy(group) || instance.hasPreserved() || hasConfig;
    }

    public static boolean hasConfig(Instance instance, PerInstanceConfig config) {
        return instance.hasPreserved() && instance.getPreserved().equals(config.getPreservedState());
    }

    public static Multiset<String> perZone(Collection<Instance> instances) {
        Multiset<String> zones = HashMultiset.create();
        instances.forEach(instance -> zones.add(instance.getZone()));
        return zones;
    }

    /** Without what belonged to the run that has ended. */
    static Instance.Builder withoutRun(Instance instance) {
        return instance.toBuilder()
                .clearEndpoint()
                .clearRunningSince()
                .clearProbationUntil()
                .clearKillAt()
                .clearHealth()
                .clearHealthySince()
                .clearBusy()
                .clearHasWorked()
                .clearExitedCleanly()
                .clearDrainUntil()
                .clearBalancedUntil();
    }

    /** What its driver is to run: its revision, with each layer of metadata over the one before. */
    public static InstanceProperties properties(Instance instance, GroupState state) {
        Revision revision = state.getRevisionsOrThrow(instance.getRevision());
        return revision.getProperties().toBuilder()
                .putAllMetadata(revision.getAllInstancesConfig().getMetadataMap())
                .putAllMetadata(instance.getPreserved().getMetadataMap())
                .putMetadata(TEMPLATE_KEY, revision.getTemplate())
                .putMetadata(GROUP_KEY, instance.getGroup())
                .build();
    }
}
