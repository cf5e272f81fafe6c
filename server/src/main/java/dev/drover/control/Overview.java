package dev.drover.control;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.protobuf.Message;
import dev.drover.control.access.Caller;
import dev.drover.control.catalog.Catalog;
import dev.drover.control.catalog.Catalogs;
import dev.drover.control.catalog.Page;
import dev.drover.control.catalog.Workplace;
import dev.drover.control.state.Fleet;
import dev.drover.engine.group.GroupViews;
import dev.drover.engine.group.Serving;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.Quota;
import dev.drover.v1.Reservation;
import dev.drover.v1.Zone;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** The whole fleet at a glance. */
public final class Overview {
    public record Row(InstanceGroupManager group, AutoscalingPolicy policy) {}

    /** @param zones by name, summed over all the groups that match */
    public record Groups(Page<Row> page, int matching, SortedMap<String, GroupStatus.ZoneCount> zones) {}

    /** @param inUse the names of the zones that some group or reservation has */
    public record Capacity(List<Zone> zones, Set<String> inUse, List<Reservation> reservations, List<Quota> quotas) {}

    private final Workplace at;
    private final Fleet fleet;
    private final Catalogs catalogs;

    Overview(Workplace at, Catalogs catalogs) {
        this.at = at;
        this.catalogs = catalogs;
        fleet = at.fleet();
    }

    public CompletableFuture<Instant> now() {
        return at.loop().read(() -> Instant.ofEpochMilli(at.timeline().now()));
    }

    /** @param search text that a group's path must hold */
    public CompletableFuture<Groups> groups(String search, String token, int size) {
        Caller caller = Caller.current();
        Predicate<InstanceGroupManager> wanted = group -> caller.sees(group.getPath())
                && (group.getName().contains(search)
                        || group.getProject().contains(search)
                        || group.getZone().contains(search)
                        || group.getRegion().contains(search));
        return at.loop().read(() -> {
            List<InstanceGroupManager> matching =
                    fleet.groups.all().stream().filter(wanted).toList();
            Map<String, GroupStatus.ZoneCount.Builder> zones = new HashMap<>();
            for (InstanceGroupManager group : matching) {
                Serving serving = Serving.of(group, fleet);
                fleet.instancesOf(group.getPath())
                        .all()
                        .forEach(instance -> GroupViews.count(instance, serving, zones));
            }
            return new Groups(
                    Page.of(fleet.groups.startingWith(""), token, size, wanted, this::row),
                    matching.size(),
                    new TreeMap<>(Maps.transformValues(zones, GroupStatus.ZoneCount.Builder::build)));
        });
    }

    private Row row(InstanceGroupManager group) {
        String path = group.getPath();

        return new Row(catalogs.groups.view(path), fleet.policyOf(path));
    }

    public CompletableFuture<Capacity> capacity() {
        return at.loop()
                .read(() -> new Capacity(
                        views(catalogs.zones),
                        fleet.zones.all().stream()
                                .filter(zone -> !fleet.users(zone.getPath()).isEmpty())
                                .map(Zone::getName)
                                .collect(toSet()),
                        views(catalogs.reservations),
                        views(catalogs.quotas)));
    }

    private static <T extends Message> List<T> views(Catalog<T> catalog) {
        return catalog.table().startingWith("").keySet().stream()
                .filter(Caller.current()::sees)
                .map(catalog::view)
                .toList();
    }
}
