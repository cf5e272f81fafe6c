package dev.drover.control;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.control.catalog.Catalog;
import dev.drover.control.catalog.GroupSizes;
import dev.drover.control.catalog.Page;
import dev.drover.control.catalog.Workplace;
import dev.drover.control.state.Fleet;
import dev.drover.engine.group.GroupSnapshot;
import dev.drover.engine.group.GroupViews;
import dev.drover.engine.group.Instances;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Refusal;
import dev.drover.state.Instance;
import dev.drover.state.ServingCounts;
import dev.drover.v1.ActRequest;
import dev.drover.v1.ActResponse;
import dev.drover.v1.Decision;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.GroupPageRequest;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceError;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.ResizeRequest;
import dev.drover.v1.StopUnknownResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** What can be asked of a group beyond editing it. */
public final class GroupOperations {
    private static final Duration ERROR_RETENTION = Duration.ofDays(8);

    private final Workplace at;
    private final Fleet fleet;
    private final Catalog<InstanceGroupManager> groups;

    GroupOperations(Workplace at, Catalog<InstanceGroupManager> groups) {
        this.at = at;
        this.groups = groups;
        fleet = at.fleet();
    }

    public CompletableFuture<Page<ManagedInstance>> listInstances(GroupPageRequest request) {
        String path = request.getPath();
        return at.loop().read(() -> {
            InstanceGroupManager group = fleet.groups.get(path);
            int size = GroupRules.isPaginated(group) ? pageSize(request) : Integer.MAX_VALUE;
            GroupSnapshot snapshot = fleet.snapshot(path);
            return Page.of(
                    fleet.instancesOf(path).after(request.getPageToken()),
                    Instance::getName,
                    size,
                    instance -> GroupViews.instance(instance, snapshot));
        });
    }

    public CompletableFuture<Page<InstanceError>> listErrors(GroupPageRequest request) {
        return at.loop().read(() -> {
            String path = fleet.groups.get(request.getPath()).getPath();
            Instant oldest = Instant.ofEpochMilli(at.timeline().now()).minus(ERROR_RETENTION);
            Predicate<InstanceError> recent =
                    error -> Instant.parse(error.getTimestamp()).isAfter(oldest);
            return Page.of(
                    fleet.errors.newestFirst(path), request.getPageToken(), pageSize(request), recent, error -> error);
        });
    }

    public CompletableFuture<Page<Decision>> listDecisions(GroupPageRequest request) {
        return at.loop().read(() -> {
            String path = fleet.groups.get(request.getPath()).getPath();
            return Page.of(
                    fleet.decisions.newestFirst(path),
                    request.getPageToken(),
                    pageSize(request),
                    _ -> true,
                    decision -> decision);
        });
    }

    /** Oldest first. */
    public CompletableFuture<List<ServingCounts>> servingHistory(String path) {
        return at.loop()
                .read(() -> List.copyOf(fleet.servingCounts.newestFirst(path).values())
                        .reversed());
    }

    /** The group may be one that a restored store has never heard of. */
    public CompletableFuture<StopUnknownResponse> stopUnknown(String path) {
        StopUnknownResponse.Builder response = StopUnknownResponse.newBuilder();
        return at.loop()
                .change(
                        () -> {
                            boolean onlyInstancesKnown = !fleet.groups.has(path)
                                    && !fleet.strays.unknownOf(path).isEmpty();
                            int grace = onlyInstancesKnown
                                    ? GroupRules.STANDARD_GRACE_SEC
                                    : fleet.groups.get(path).getDrainPolicy().getStopGraceSec();
                            response.addAllInstances(fleet.strays.stopUnknown(path, grace));
                        },
                        response::build);
    }

    public CompletableFuture<ActResponse> act(ActRequest request) {
        ActResponse.Builder response = ActResponse.newBuilder();
        return at.loop().change(() -> response.addAllWarnings(actNow(request)), response::build);
    }

    /** Returns the warnings. Call it from the loop. */
    @CanIgnoreReturnValue
    public List<ErrorDetail> actNow(ActRequest request) {
        GroupSizes.changeable(fleet, request.getPath());
        return at.reconciler().act(request);
    }

    /** A group's instances as they are stored. Call it from the loop. */
    public List<Instance> stored(String group) {
        return List.copyOf(fleet.instancesOf(group).all());
    }

    /** The names of the instances that are not leaving. Call it from the loop. */
    public List<String> members(String group) {
        return fleet.instancesOf(group).all().stream()
                .filter(instance -> !Instances.isLeaving(instance))
                .map(Instance::getName)
                .toList();
    }

    private static int pageSize(GroupPageRequest request) {
        return Page.size(request.getPageSize(), Page.STANDARD_SIZE);
    }

    public CompletableFuture<InstanceGroupManager> resize(ResizeRequest request) {
        if (!request.hasSize()) {
            throw Refusal.invalid("size", null, "Set it.");
        }
        return at.loop()
                .change(() -> resizeNow(request.getPath(), request.getSize()), () -> groups.view(request.getPath()));
    }

    /** Call it from the loop. */
    public void resizeNow(String path, int size) {
        InstanceGroupManager group = fleet.groups.get(path);
        groups.replace(group, group.toBuilder().setTargetSize(size).build());
        GroupSizes.resize(fleet, at.reconciler(), group, size);
    }

    public CompletableFuture<InstanceGroupManager> waitUntilStable(String path) {
        return waitUntil(path, GroupStatus::getIsStable);
    }

    public CompletableFuture<InstanceGroupManager> waitUntilUpdated(String path) {
        return waitUntil(
                path,
                status -> status.getIsStable()
                        && status.getVersionTarget().getIsReached()
                        && status.getAllInstancesConfig().getEffective()
                        && status.getStateful().getPerInstanceConfigs().getAllEffective());
    }

    private CompletableFuture<InstanceGroupManager> waitUntil(String path, Predicate<GroupStatus> reached) {
        return at.loop().waitFor(() -> Optional.of(groups.view(path)).filter(group -> reached.test(group.getStatus())));
    }
}
