package dev.drover.control.state;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import com.google.protobuf.Parser;
import dev.drover.control.ports.Store;
import dev.drover.engine.capacity.Ledger;
import dev.drover.engine.group.GroupSnapshot;
import dev.drover.engine.group.Roster;
import dev.drover.engine.group.Serving;
import dev.drover.engine.group.Surroundings;
import dev.drover.engine.sizing.Samples;
import dev.drover.resources.AutoscalerRules;
import dev.drover.resources.GroupRules;
import dev.drover.resources.HealthCheckRules;
import dev.drover.resources.Kind;
import dev.drover.resources.Kinds;
import dev.drover.resources.MetricFilter;
import dev.drover.resources.Paths;
import dev.drover.resources.References;
import dev.drover.state.AutoscalerState;
import dev.drover.state.EmulatedLoad;
import dev.drover.state.GroupState;
import dev.drover.state.Instance;
import dev.drover.state.KeptData;
import dev.drover.state.LoadDay;
import dev.drover.state.Operation;
import dev.drover.state.PlainRecord;
import dev.drover.state.Receipt;
import dev.drover.state.ReservationState;
import dev.drover.state.Series;
import dev.drover.state.ServerState;
import dev.drover.state.ServingCounts;
import dev.drover.state.SigningKey;
import dev.drover.state.StoredToken;
import dev.drover.state.Stray;
import dev.drover.state.TemplateBody;
import dev.drover.state.WriteProbe;
import dev.drover.v1.AuditEntry;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.Backend;
import dev.drover.v1.BackendService;
import dev.drover.v1.Decision;
import dev.drover.v1.HealthCheck;
import dev.drover.v1.InstanceError;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.PerInstanceConfig;
import dev.drover.v1.Quota;
import dev.drover.v1.Reservation;
import dev.drover.v1.ResourcePolicy;
import dev.drover.v1.SizeChange;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everything that is stored, and the indexes over it. Rows are keyed by the path of what they describe. */
public final class Fleet implements Surroundings {
    private static final String SERVER_KEY = "server";
    private static final String SERVER_TABLE = "server";
    private static final int AUDIT_LIMIT = 10_000;

    public final Journal journal = new Journal();
    public final Footprint footprint;

    private final List<Table<?>> tables = new ArrayList<>();
    private final Set<Table<?>> histories = new HashSet<>();

    public final Table<Zone> zones = table("zones", Zone.parser());
    public final Table<InstanceTemplate> templates = table("templates", InstanceTemplate.parser());
    private final Table<TemplateBody> templateBodies = table("template_bodies", TemplateBody.parser());
    public final Table<InstanceGroupManager> groups = table("groups", InstanceGroupManager.parser());
    public final Table<Autoscaler> autoscalers = table("autoscalers", Autoscaler.parser());
    public final Table<HealthCheck> healthChecks = table("health_checks", HealthCheck.parser());
    public final Table<Reservation> reservations = table("reservations", Reservation.parser());
    public final Table<ResourcePolicy> resourcePolicies = table("resource_policies", ResourcePolicy.parser());
    public final Table<Quota> quotas = table("quotas", Quota.parser());
    public final Table<PerInstanceConfig> configs = table("instance_configs", PerInstanceConfig.parser());
    public final Table<ReservationState> reservationStates = table("reservation_states", ReservationState.parser());
    public final Table<BackendService> backendServices = table("backend_services", BackendService.parser());
    public final Table<EmulatedLoad> loads = table("loads", EmulatedLoad.parser());
    public final SampleBook samples = new SampleBook(table("series", Series.parser()));
    public final History<SizeChange> sizes = history("sizes", SizeChange.parser(), History.LIMIT);
    public final LoadBook loadHistories = new LoadBook(table("load_days", LoadDay.parser()));
    public final Table<Receipt> receipts = table("receipts", Receipt.parser());
    public final Table<GroupState> groupStates = table("group_states", GroupState.parser());
    public final Table<AutoscalerState> autoscalerStates = table("autoscaler_states", AutoscalerState.parser());
    public final Table<Instance> instances = table("instances", Instance.parser());
    public final History<InstanceError> errors = history("errors", InstanceError.parser(), History.LIMIT);
    public final History<Decision> decisions;
    public final History<ServingCounts> servingCounts;

    public final Table<Operation> operations = historyTable("operations", Operation.parser());
    public final Map<Kind<PlainRecord>, Table<PlainRecord>> plainRecords =
            Maps.toMap(Kinds.PLAIN, kind -> table(kind.collection(), PlainRecord.parser()));
    public final Table<StoredToken> tokens = table("tokens", StoredToken.parser());
    public final History<AuditEntry> audit =
            new History<>(historyTable("audit", AuditEntry.parser()), AUDIT_LIMIT, () -> true);
    public final StrayBook strays = new StrayBook(table("strays", Stray.parser()));
    public final KeptDataBook keptData = new KeptDataBook(table("kept_data", KeptData.parser()), zones);
    public final Table<WriteProbe> writeProbes = historyTable("write_probes", WriteProbe.parser());
    private final Table<SigningKey> keys = table("keys", SigningKey.parser());
    private final Table<ServerState> server = table(SERVER_TABLE, ServerState.parser());
    private final TemplateBook templateBook = new TemplateBook(templates, templateBodies, groupStates);
    private final Ledger ledger = new Ledger();
    private final Map<String, Zone> zonesByName = new HashMap<>();
    private Set<String> unreachableZones = Set.of();
    private final Map<String, Roster.Editable> instancesByGroup = new HashMap<>();
    private final SetMultimap<String, Reservation> reservationsByZone =
            TreeMultimap.create(Comparator.<String>naturalOrder(), comparing(Reservation::getPath));
    private final SetMultimap<String, String> groupsByName = HashMultimap.create();
    private final SetMultimap<String, String> usersByPath =
            MultimapBuilder.hashKeys().treeSetValues().build();
    private final Map<String, Autoscaler> autoscalersByGroup = new HashMap<>();
    private ServerState serverState = ServerState.getDefaultInstance();

    /** @param decisionsKept for each group, and as many counts of its serving instances */
    public Fleet(int decisionsKept, long heapBytes) {
        footprint = new Footprint(heapBytes);
        decisions = history("decisions", Decision.parser(), decisionsKept);
        servingCounts = history("serving_counts", ServingCounts.parser(), decisionsKept);
        journal.aroundCommit(templateBook::settle, templateBook::committed);
        histories.forEach(footprint::countHistory);
        footprint.countInstances(instances, groupStates);
        tables.stream()
                .filter(table -> !histories.contains(table) && !table.equals(instances) && !table.equals(groupStates))
                .forEach(footprint::countResources);
        zones.observe((path, before, after) -> {
            zonesByName.compute(Paths.name(path), (_, _) -> after);
            if ((before != null && before.getUnreachable()) != (after != null && after.getUnreachable())) {
                unreachableZones = Set.copyOf(
                        Maps.filterValues(zonesByName, Zone::getUnreachable).keySet());
            }
        });
        instances.observe((_, before, after) -> indexInstance(before, after));
        indexUses(groups, group -> GroupRules.zones(group).stream().map(Paths::zone));
        indexUses(autoscalers, _ -> Stream.of());
        autoscalers.observe((_, before, after) -> {
            if (before != null) {
                autoscalersByGroup.remove(before.getTarget());
            }
            if (after != null) {
                autoscalersByGroup.put(after.getTarget(), after);
            }
        });
        server.observe((_, _, after) -> serverState = requireNonNullElse(after, ServerState.getDefaultInstance()));
        indexUses(templates, _ -> Stream.of());
        indexUses(backendServices, _ -> Stream.of());
        groups.observe((path, _, after) -> {
            if (after == null) {
                groupsByName.remove(Paths.name(path), path);
            } else {
                groupsByName.put(Paths.name(path), path);
            }
        });
        indexUses(reservations, reservation -> Stream.of(Paths.zone(reservation.getZone())));
        reservations.observe((_, before, after) -> indexReservation(before, after));
        reservationStates.observe((path, before, after) -> ledger.takeSlots(
                path, (after == null ? 0 : after.getFreeAtCount()) - (before == null ? 0 : before.getFreeAtCount())));
    }

    private <T extends Message> Table<T> table(String name, Parser<T> parser) {
        Table<T> table = new Table<>(name, parser, journal);
        tables.add(table);
        return table;
    }

    private <T extends Message> Table<T> historyTable(String name, Parser<T> parser) {
        Table<T> table = table(name, parser);
        histories.add(table);
        return table;
    }

    private <T extends Message> History<T> history(String name, Parser<T> parser, int limit) {
        return new History<>(historyTable(name, parser), limit, () -> footprint.hasRoomForHistory());
    }

    public void load(Store store) {
        for (Table<?> table : tables) {
            table.load(store::load);
            if (table.equals(templateBodies)) {
                templateBook.index();
            }
        }
    }

    /** Empty for a store that no server has used yet. */
    public static String storeId(Store.Reader store) {
        Table<ServerState> server = new Table<>(SERVER_TABLE, ServerState.parser(), new Journal());
        server.load(store);
        return server.has(SERVER_KEY) ? server.get(SERVER_KEY).getStoreId() : "";
    }

    /** What would make an empty store a copy of this one. */
    public List<Store.Write> everyRow() {
        List<Store.Write> rows = new ArrayList<>();
        templateBook.settle();
        tables.forEach(table -> table.startingWith("").keySet().forEach(key -> rows.add(table.toWrite(key))));
        return rows;
    }

    public ByteString signingKey(Supplier<ByteString> fresh) {
        if (!keys.has(SERVER_KEY)) {
            keys.put(SERVER_KEY, SigningKey.newBuilder().setKey(fresh.get()).build());
        }
        return keys.get(SERVER_KEY).getKey();
    }

    private void indexInstance(@Nullable Instance before, @Nullable Instance after) {
        ledger.move(before, after);
        Instance either = requireNonNull(after == null ? before : after);
        Roster.Editable members = instancesByGroup.computeIfAbsent(either.getGroup(), _ -> new Roster.Editable());
        members.set(either.getName(), after);
        if (members.isEmpty()) {
            instancesByGroup.remove(either.getGroup());
        }
    }

    private void indexReservation(@Nullable Reservation before, @Nullable Reservation after) {
        if (before != null) {
            ledger.setAside(before, -1);
            reservationsByZone.remove(before.getZone(), before);
        }
        if (after != null) {
            ledger.setAside(after, 1);
            reservationsByZone.put(after.getZone(), after);
        }
    }

    private <T extends Message> void indexUses(Table<T> table, Function<T, Stream<String>> zonesUsed) {
        Function<T, Stream<String>> used =
                row -> Stream.concat(References.of(row).values().stream(), zonesUsed.apply(row));
        table.observe((path, before, after) -> {
            if (before != null) {
                used.apply(before).forEach(target -> usersByPath.remove(target, path));
            }
            if (after != null) {
                used.apply(after).forEach(target -> usersByPath.put(target, path));
            }
        });
    }

    /** The paths of the resources that name this one. */
    public Set<String> users(String path) {
        return Collections.unmodifiableSet(usersByPath.get(path));
    }

    public Optional<Autoscaler> autoscalerOf(String group) {
        return Optional.ofNullable(autoscalersByGroup.get(group));
    }

    /** Empty if the group has no autoscaler. */
    public AutoscalingPolicy policyOf(String group) {
        return autoscalerOf(group).map(Autoscaler::getAutoscalingPolicy).orElse(AutoscalingPolicy.getDefaultInstance());
    }

    /** The paths of the groups of this name, in every project and location. */
    public Set<String> groupsNamed(String name) {
        return Collections.unmodifiableSet(groupsByName.get(name));
    }

    private Stream<BackendService> servicesOf(String group) {
        return users(group).stream().map(backendServices::find).filter(Objects::nonNull);
    }

    public List<Backend> backendsOf(String group) {
        return servicesOf(group)
                .flatMap(service -> service.getBackendsList().stream())
                .filter(backend -> backend.getGroup().equals(group))
                .toList();
    }

    @Override
    public Duration balancerDraining(String group) {
        return backendServices.all().isEmpty()
                ? Duration.ZERO
                : Duration.ofSeconds(servicesOf(group)
                        .mapToInt(service -> service.getConnectionDraining().getDrainingTimeoutSec())
                        .max()
                        .orElse(0));
    }

    public OptionalInt recommendedSize(String group) {
        Autoscaler autoscaler = autoscalersByGroup.get(group);
        AutoscalerState state = autoscaler == null ? null : autoscalerStates.find(autoscaler.getPath());
        return state == null
                ? OptionalInt.empty()
                : OptionalInt.of(state.getRecommendation().getSize());
    }

    public GroupSnapshot snapshot(String group) {
        return new GroupSnapshot(
                groups.get(group),
                groupStates.get(group),
                instancesOf(group),
                isAutoscaled(group)
                        ? OptionalInt.of(recommendedSize(group).orElse(Integer.MAX_VALUE))
                        : OptionalInt.empty(),
                this);
    }

    public void addSample(Series series, double value, long now) {
        String group = series.getGroup();
        AutoscalingPolicy policy = policyOf(group);
        // Counting the group for each instance's sample would be quadratic, and only a per-group target needs it.
        boolean counted = series.getInstance().isEmpty()
                || policy.getCustomMetricUtilizationsList().stream()
                        .anyMatch(metric -> metric.getMetric().equals(series.getMetric())
                                && !MetricFilter.of(metric).isPerInstance(metric));
        samples.add(
                series,
                Samples.ofGroup(
                        value, counted ? servingInstances(group) : List.of(), policy.getCoolDownPeriodSec(), now));
    }

    public Serving serving(String group) {
        return Serving.of(groups.get(group), this);
    }

    public List<Instance> servingInstances(String group) {
        return instancesOf(group).where(serving(group)::isServing);
    }

    public List<Instance> instancesIn(String zone) {
        return instances.all().stream()
                .filter(instance -> instance.getZone().equals(zone))
                .toList();
    }

    /** Whether an autoscaler sets the group's size. */
    public boolean isAutoscaled(String group) {
        return autoscalerOf(group).filter(AutoscalerRules::acts).isPresent();
    }

    public Roster instancesOf(String group) {
        return requireNonNullElseGet(instancesByGroup.get(group), Roster.Editable::new);
    }

    public boolean has(String path) {
        return tables.stream().anyMatch(table -> table.has(path));
    }

    /** The instance, unless it has gone or been started again since this run. */
    public Optional<Instance> run(String path, long id, int incarnation) {
        return Optional.ofNullable(instances.find(path))
                .filter(instance -> instance.getId() == id && instance.getIncarnation() == incarnation);
    }

    public void editRun(String path, long id, int incarnation, UnaryOperator<Instance> edit) {
        Optional<Instance> instance = run(path, id, incarnation);
        if (instance.isPresent()) {
            instances.put(path, edit.apply(instance.get()));
        }
    }

    /** Removes a group that has no instances left, and all that was kept about it. */
    public void removeGroup(String path) {
        groups.remove(path);
        groupStates.remove(path);
        errors.clear(path);
        decisions.clear(path);
        sizes.clear(path);
        servingCounts.clear(path);
        loads.remove(path);
        samples.removeIf(path, _ -> true);
    }

    public boolean runsAnything(Zone zone) {
        return !server().getEmulated() && zone.getDriver() != Zone.Driver.SIM;
    }

    public ServerState server() {
        return serverState;
    }

    public void setServer(ServerState.Builder state) {
        server.put(SERVER_KEY, state.build());
    }

    @Override
    public InstanceTemplate template(String path) {
        return templates.get(path);
    }

    @Override
    public Zone zone(String name) {
        return requireNonNull(zonesByName.get(name), name);
    }

    @Override
    public Collection<Reservation> reservationsIn(String zone) {
        return reservationsByZone.containsKey(zone)
                ? Collections.unmodifiableSet(reservationsByZone.get(zone))
                : List.of();
    }

    @Override
    public boolean hasReservationsIn(List<String> zones) {
        return !Collections.disjoint(reservationsByZone.keySet(), zones);
    }

    @Override
    public Collection<Quota> quotasOf(String project) {
        return quotas.all().isEmpty()
                ? List.of()
                : quotas.startingWith("projects/" + project + "/").values();
    }

    @Override
    public Collection<PerInstanceConfig> configsOf(String group) {
        return configs.all().isEmpty()
                ? List.of()
                : configs.startingWith(group + "/").values();
    }

    @Override
    public Ledger ledger() {
        return ledger;
    }

    @Override
    public boolean instanceExists(String path) {
        return instances.has(path) || strays.isUnknown(path);
    }

    @Override
    public List<String> zonesWithStray(String group, String instance) {
        return strays.zonesWith(group, instance, unreachableZones);
    }

    @Override
    public List<String> zonesWithRivalData(String group, String instance) {
        return keptData.rivals(group, instance);
    }

    @Override
    public List<String> zonesWithData(String group, String instance) {
        return keptData.zonesWith(group, instance);
    }

    @Override
    public HealthCheck healthCheck(String path) {
        // An emulator's instances pass any check, so a legacy one's settings do not matter.
        return HealthCheckRules.LEGACY.contains(Paths.collection(path))
                ? Kinds.HEALTH_CHECK.normalize(HealthCheckRules.PLAIN)
                : healthChecks.get(path);
    }

    @Override
    public Set<String> unreachableZones() {
        return unreachableZones;
    }
}
