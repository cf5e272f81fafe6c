package dev.drover.control.catalog;

import dev.drover.control.loop.Reconciler;
import dev.drover.control.state.Fleet;
import dev.drover.engine.group.Instances;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Problem;
import dev.drover.resources.Problems;
import dev.drover.resources.Refusal;
import dev.drover.state.Instance;
import dev.drover.v1.ActRequest;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.PerInstanceConfig;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

final class InstanceConfigSteward implements Steward<PerInstanceConfig> {
    private final Fleet fleet;
    private final Reconciler reconciler;

    InstanceConfigSteward(Fleet fleet, Reconciler reconciler) {
        this.fleet = fleet;
        this.reconciler = reconciler;
    }

    @Override
    public PerInstanceConfig admit(PerInstanceConfig config, @Nullable PerInstanceConfig stored) {
        String path = config.getInstanceGroupManager();
        InstanceGroupManager group = fleet.groups.get(path);

        GroupSizes.changeable(fleet, path);
        ZoneFit zoneFit = ZoneFit.of(fleet, group);
        zoneFit.requireRightToRunCode();
        zoneFit.check(config);
        Problems bars = new Problems();
        GroupRules.checkKeepsState(group, bars);
        Optional<String> bar = fleet.autoscalerOf(path)
                .map(autoscaler -> "An autoscaled group takes no named or stateful instances. Delete the autoscaler '"
                        + autoscaler.getName() + "' first.")
                .or(() -> bars.list().stream().findFirst().map(Problem::remedy));
        if (bar.isPresent()) {
            throw Refusal.invalid("instance_group_manager", path, bar.get());
        }
        if (stored == null && member(fleet, config).isEmpty()) {
            // Stored first, so that the instance has its state from its first start.
            fleet.configs.put(config.getPath(), config);
            act(config, ActRequest.Verb.CREATE);
        }
        return config;
    }

    @Override
    public boolean release(PerInstanceConfig config) {
        member(fleet, config).ifPresent(instance -> {
            if (config.getRemoveInstanceOnDestroy()) {
                act(config, ActRequest.Verb.DELETE);
            } else if (config.getRemoveInstanceStateOnDestroy()) {
                fleet.instances.put(
                        Instances.path(instance),
                        instance.toBuilder().clearPreserved().build());
            }
        });
        // A config goes with its instance, so the deletion returns when that has gone.
        return !config.getRemoveInstanceOnDestroy();
    }

    @Override
    public PerInstanceConfig present(PerInstanceConfig config) {
        return config.toBuilder().setStatus(status(fleet, config)).build();
    }

    static PerInstanceConfig.Status status(Fleet fleet, PerInstanceConfig config) {
        return member(fleet, config)
                .filter(instance -> Instances.hasConfig(instance, config))
                .map(instance -> instance.getAction() == InstanceAction.Value.NONE
                        ? PerInstanceConfig.Status.EFFECTIVE
                        : PerInstanceConfig.Status.APPLYING)
                .orElse(PerInstanceConfig.Status.UNAPPLIED);
    }

    private static Optional<Instance> member(Fleet fleet, PerInstanceConfig config) {
        return Optional.ofNullable(
                        fleet.instancesOf(config.getInstanceGroupManager()).find(config.getName()))
                .filter(Instances::isMember);
    }

    private void act(PerInstanceConfig config, ActRequest.Verb verb) {
        reconciler.act(ActRequest.newBuilder()
                .setPath(config.getInstanceGroupManager())
                .setVerb(verb)
                .addInstances(config.getName())
                .build());
    }
}
