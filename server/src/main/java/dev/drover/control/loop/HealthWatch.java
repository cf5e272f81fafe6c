package dev.drover.control.loop;

import dev.drover.control.ports.Prober;
import dev.drover.control.state.Change;
import dev.drover.control.state.Fleet;
import dev.drover.engine.group.Instances;
import dev.drover.engine.group.Observations;
import dev.drover.resources.GroupRules;
import dev.drover.state.Instance;
import dev.drover.v1.Health;
import dev.drover.v1.InstanceGroupManager;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps a probe on each running instance whose group has a health check, and records what the probes find. */
public final class HealthWatch {
    private record Probe(int incarnation, Prober.Target target, Runnable end) {}

    private final Fleet fleet;
    private final ControlLoop loop;
    private final Timeline timeline;
    private final Prober prober;
    private final Map<String, Probe> probes = new HashMap<>();

    public HealthWatch(Fleet fleet, ControlLoop loop, Timeline timeline, Prober prober) {
        this.fleet = fleet;
        this.loop = loop;
        this.timeline = timeline;
        this.prober = prober;
    }

    public void resume() {
        fleet.groups.all().forEach(group -> syncGroup(group.getPath()));
    }

    public void committed(List<Change<?>> changes) {
        for (Change<?> change : changes) {
            if (change.table().equals(fleet.instances)) {
                sync(change.key(), (Instance) change.after());
            } else if (change.table().equals(fleet.healthChecks)) {
                fleet.users(change.key()).forEach(this::syncGroup);
            } else if (change.before() instanceof InstanceGroupManager before
                    && change.after() instanceof InstanceGroupManager after
                    && !before.getAutoHealingPoliciesList().equals(after.getAutoHealingPoliciesList())) {
                syncGroup(change.key());
            }
        }
    }

    private void syncGroup(String group) {
        fleet.instancesOf(group).all().forEach(instance -> sync(Instances.path(instance), instance));
    }

    private void sync(String path, @Nullable Instance instance) {
        Prober.Target target = instance == null || !Instances.isRunning(instance) ? null : target(instance);
        Probe current = probes.get(path);
        if (current != null) {
            if (instance != null
                    && current.incarnation() == instance.getIncarnation()
                    && current.target().equals(target)) {
                return;
            }
            probes.remove(path);
            current.end().run();
        }
        if (instance == null) {
            return;
        }
        if (target != null) {
            probes.put(
                    path,
                    new Probe(
                            instance.getIncarnation(),
                            target,
                            prober.watch(target, health -> record(path, instance, health))));
        } else if (current != null) {
            // A verdict does not outlive its check.
            record(path, instance, Health.State.UNKNOWN);
        }
    }

    private Prober.@Nullable Target target(Instance instance) {
        return GroupRules.autohealing(fleet.groups.get(instance.getGroup()))
                .map(policy -> new Prober.Target(instance.getEndpoint(), fleet.healthCheck(policy.getHealthCheck())))
                .orElse(null);
    }

    private void record(String path, Instance probed, Health.State health) {
        loop.observe(() -> fleet.editRun(
                path,
                probed.getId(),
                probed.getIncarnation(),
                instance -> Observations.probed(
                        instance, target(instance) == null ? Health.State.UNKNOWN : health, timeline.now())));
    }
}
