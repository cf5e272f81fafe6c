package dev.drover.resources;

import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.Backend;
import dev.drover.v1.BackendService;
import java.util.HashSet;
import java.util.Set;

/** The rules of a backend service. A backend's defaults are not stored, since Google's provider would see them as drift. */
public final class BackendServiceRules implements Kind.Rules<BackendService> {
    private static final double DEFAULT_MAX_UTILIZATION = 0.8;

    BackendServiceRules() {}

    public static double maxUtilization(Backend backend) {
        return backend.hasMaxUtilization() ? backend.getMaxUtilization() : DEFAULT_MAX_UTILIZATION;
    }

    /** The share of a backend's stated capacity that its autoscaler aims for. */
    public static double targetShare(AutoscalingPolicy policy, Backend backend) {
        return capacityScaler(backend) * policy.getLoadBalancingUtilization().getUtilizationTarget();
    }

    public static double capacityScaler(Backend backend) {
        return backend.hasCapacityScaler() ? backend.getCapacityScaler() : 1;
    }

    @Override
    public void check(BackendService service, Problems problems) {
        FieldPath list = FieldPath.of("backends");
        if (!problems.known(list)) {
            return;
        }
        Set<String> groups = new HashSet<>();
        for (int i = 0; i < service.getBackendsCount(); i++) {
            Backend backend = service.getBackends(i);
            FieldPath path = list.index(i);
            if (!groups.add(backend.getGroup())) {
                problems.add(
                        path.field("group"),
                        backend.getGroup(),
                        "This group is already a backend. Remove one of the two.");
            }
            if (backend.getBalancingMode() == Backend.Mode.RATE
                    && backend.hasMaxRatePerInstance() == backend.hasMaxRate()) {
                problems.add(
                        path.field("max_rate_per_instance"),
                        backend.hasMaxRate() ? backend.getMaxRatePerInstance() : null,
                        "The mode RATE needs exactly one of this and max_rate.");
            }
            MetricRules.checkSource(backend.getPrometheus(), path.field("prometheus"), problems);
        }
    }
}
