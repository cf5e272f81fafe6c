package dev.drover.http;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.control.Publications;
import dev.drover.control.loop.ControlLoop;
import dev.drover.resources.Paths;
import dev.drover.resources.ZoneRules;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.Zone;
import java.util.List;
import java.util.function.ToIntFunction;

/** The server's own metrics, in Prometheus's text format. Label values are resource names, which need no escaping. */
final class Exposition {
    private final StringBuilder text = new StringBuilder();
    private String metric = "";

    private Exposition() {}

    static Reply of(Publications.Figures figures) {
        Exposition out = new Exposition();
        ControlLoop.Counters loop = figures.loop();
        out.begin("drover_group_passes_total", "Passes of the engine over a group.")
                .add("", loop.passes());
        out.begin("drover_commits_total", "Commits to the store.").add("", loop.commits());
        out.begin("drover_commit_seconds_total", "Time spent in commits.").add("", loop.commitNanos() / 1e9);
        out.begin("drover_commit_failures_total", "Commits that the store refused.")
                .add("", loop.failedCommits());
        out.begin("drover_faults_total", "Errors in background tasks, which `drover faults` lists.")
                .add("", loop.faults());
        out.begin("drover_heap_used_bytes", "Java heap in use.")
                .add(
                        "",
                        Runtime.getRuntime().totalMemory()
                                - Runtime.getRuntime().freeMemory());

        out.begin("drover_zone_up", "1 if the zone's driver answers and instances can run there.");
        figures.zones().forEach(zone -> out.add(labels(zone), ZoneRules.isUp(zone) ? 1 : 0));
        out.begin("drover_zone_draining", "1 if an operator has taken the zone out of use.");
        figures.zones().forEach(zone -> out.add(labels(zone), zone.getDraining() || zone.getForgotten() ? 1 : 0));
        List<Publications.GroupFigures> groups = figures.groups();
        out.begin("drover_group_target_size", "The size that a group is working toward.");
        groups.forEach(each -> out.add(labels(each), each.group().getStatus().getTargetSize()));
        out.begin("drover_group_recommended_size", "Its autoscaler's recommendation.");
        groups.forEach(each -> each.recommendedSize().ifPresent(size -> out.add(labels(each), size)));
        out.begin("drover_group_draining_instances", "Instances that are finishing their work.");
        groups.forEach(each -> out.add(labels(each), each.group().getStatus().getDraining()));
        out.begin("drover_group_instances", "Instances that count toward the size, by zone.")
                .addZones(groups, GroupStatus.ZoneCount::getInstances);
        out.begin("drover_group_running_instances", "Instances that are known to run, healthy or not, by zone.")
                .addZones(groups, GroupStatus.ZoneCount::getRunning);
        out.begin(
                        "drover_group_serving_instances",
                        "Instances that are known to run, are healthy and are not draining, by zone.")
                .addZones(groups, GroupStatus.ZoneCount::getServing);
        out.begin(
                "drover_group_missing_instances",
                "Instances that should serve and do not, other than because they are being started or updated.");
        groups.forEach(each -> out.add(labels(each), each.group().getStatus().getMissing()));
        out.begin("drover_group_crash_looping", "1 if some of its instances keep failing.")
                .addCondition(groups, GroupStatus.Condition.CRASH_LOOPING);
        out.begin("drover_group_rollout_stalled", "1 if its rollout cannot go on.")
                .addCondition(groups, GroupStatus.Condition.ROLLOUT_STALLED);
        out.begin("drover_group_has_unknown_instances", "1 if instances of it run that the store does not know.")
                .addCondition(groups, GroupStatus.Condition.UNKNOWN_INSTANCES);
        figures.unknownGroups().forEach(group -> out.add(labels(group), 1));
        out.begin(
                "drover_instance_failures_total",
                "Crashes, failed starts, repairs after failed health checks, and lost instances.");
        groups.forEach(each -> out.add(labels(each), each.failures()));
        return new Reply(200, "text/plain; version=0.0.4; charset=utf-8", out.text.toString());
    }

    private static String labels(Zone zone) {
        return "region=\"" + zone.getRegion() + "\",zone=\"" + zone.getName() + "\"";
    }

    private static String labels(Publications.GroupFigures figures) {
        return labels(figures.group().getPath());
    }

    private static String labels(String group) {
        return "project=\"" + Paths.project(group) + "\",location=\"" + Paths.location(group) + "\",group=\""
                + Paths.name(group) + "\"";
    }

    @CanIgnoreReturnValue
    private Exposition begin(String name, String help) {
        metric = name;
        text.append("# HELP %s %s\n# TYPE %s %s\n"
                .formatted(name, help, name, name.endsWith("_total") ? "counter" : "gauge"));
        return this;
    }

    private void addCondition(List<Publications.GroupFigures> groups, GroupStatus.Condition condition) {
        groups.forEach(each ->
                add(labels(each), each.group().getStatus().getConditionsList().contains(condition) ? 1 : 0));
    }

    private void addZones(List<Publications.GroupFigures> groups, ToIntFunction<GroupStatus.ZoneCount> count) {
        groups.forEach(each -> each.group()
                .getStatus()
                .getZonesMap()
                .forEach((zone, counts) -> add(labels(each) + ",zone=\"" + zone + "\"", count.applyAsInt(counts))));
    }

    private void add(String labels, Number value) {
        text.append(metric)
                .append(labels.isEmpty() ? "" : "{" + labels + "}")
                .append(' ')
                .append(value)
                .append('\n');
    }
}
