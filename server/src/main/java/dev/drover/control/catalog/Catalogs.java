package dev.drover.control.catalog;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.Message;
import dev.drover.control.state.Fleet;
import dev.drover.control.state.Table;
import dev.drover.resources.HealthCheckRules;
import dev.drover.resources.Kind;
import dev.drover.resources.Kinds;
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
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One catalog for each kind of resource. */
public final class Catalogs {
    private final List<Catalog<?>> all = new ArrayList<>();
    private final Workplace at;

    public final Catalog<Zone> zones;
    public final Catalog<InstanceTemplate> templates;
    public final Catalog<InstanceGroupManager> groups;
    public final Catalog<Autoscaler> autoscalers;

    public final Catalog<HealthCheck> healthChecks;
    public final Catalog<Reservation> reservations;
    public final Catalog<ResourcePolicy> resourcePolicies;
    public final Catalog<BackendService> backendServices;
    public final Catalog<Quota> quotas;
    public final Catalog<PerInstanceConfig> configs;

    /** Not part of {@link #all}, since only the REST API has them. */
    public final List<Catalog<PlainRecord>> plainRecords;

    public Catalogs(Workplace at) {
        this.at = at;
        Fleet fleet = at.fleet();
        zones = add(Kinds.ZONE, fleet.zones, new ZoneSteward(fleet, at.host()));
        templates = add(Kinds.TEMPLATE, fleet.templates, new Steward<>() {});
        groups = add(Kinds.GROUP, fleet.groups, new GroupSteward(at));
        autoscalers = add(Kinds.AUTOSCALER, fleet.autoscalers, new AutoscalerSteward(fleet));
        healthChecks = add(Kinds.HEALTH_CHECK, fleet.healthChecks, new Steward<>() {
            @Override
            public HealthCheck present(HealthCheck check) {
                return check.toBuilder().setType(HealthCheckRules.type(check)).build();
            }
        });
        reservations = add(Kinds.RESERVATION, fleet.reservations, new ReservationSteward(fleet));
        resourcePolicies = add(Kinds.RESOURCE_POLICY, fleet.resourcePolicies, new Steward<>() {});
        backendServices = add(Kinds.BACKEND_SERVICE, fleet.backendServices, new BackendServiceSteward(fleet));
        quotas = add(Kinds.QUOTA, fleet.quotas, new QuotaSteward(fleet));
        configs = add(Kinds.INSTANCE_CONFIG, fleet.configs, new InstanceConfigSteward(fleet, at.reconciler()));
        plainRecords = fleet.plainRecords.entrySet().stream()
                .map(each -> new Catalog<>(each.getKey(), each.getValue(), new Steward<>() {}, at))
                .toList();
    }

    @CanIgnoreReturnValue
    private <T extends Message> Catalog<T> add(Kind<T> kind, Table<T> table, Steward<T> steward) {
        Catalog<T> catalog = new Catalog<>(kind, table, steward, at);
        all.add(catalog);
        return catalog;
    }

    public List<Catalog<?>> all() {
        return Collections.unmodifiableList(all);
    }
}
