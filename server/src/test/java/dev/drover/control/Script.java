package dev.drover.control;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import dev.drover.control.catalog.Catalog;
import dev.drover.control.catalog.Catalogs;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.MetricSource;
import dev.drover.engine.group.Serving;
import dev.drover.resources.Explanations;
import dev.drover.resources.Fields;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import dev.drover.resources.Spans;
import dev.drover.state.Ending;
import dev.drover.v1.ActRequest;
import dev.drover.v1.DeleteRequest;
import dev.drover.v1.DrainProgress;
import dev.drover.v1.GroupPageRequest;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceStatus;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.ResizeRequest;
import dev.drover.v1.SetLoadRequest;
import dev.drover.v1.SetZoneRequest;
import dev.drover.v1.WriteMetricRequest;
import java.time.OffsetDateTime;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Runs the commands of a scenario. Each starts with zones a, b and c in region r, a template t, and a stopped clock.
 * Outside an emulator each zone is a machine with an agent.
 * Settings are Protobuf text, and counts are per zone, as a/b/c.
 */
public final class Script {
    private static final List<String> ZONES = List.of("a", "b", "c");

    public final Rig rig;

    private Set<String> remembered = Set.of();
    private Runnable restore;

    public Script(Rig rig) {
        this.rig = rig;
        ZONES.forEach(zone -> run("zone " + zone));
        run("template t");
    }

    public void run(String... lines) {
        for (String line : lines) {
            List<String> words = Splitter.on(Pattern.compile("\\s+")).limit(3).splitToList(line.strip());
            String subject = words.size() > 1 ? words.get(1) : "";
            String rest = words.size() > 2 ? words.get(2) : "";
            if (words.getFirst().equals("refused")) {
                List<String> parts = Splitter.on(" => ").splitToList(subject + " " + rest);
                assertThatThrownBy(() -> run(parts.getFirst()))
                        .isInstanceOf(Refusal.class)
                        .hasMessageContaining(parts.getLast());
            } else if (!write(words.getFirst(), subject, rest) && !happen(words.getFirst(), subject, rest)) {
                check(words.getFirst(), subject, rest);
            }
        }
    }

    private boolean write(String verb, String name, String text) {
        Catalogs catalogs = rig.plane.catalogs;
        switch (verb) {
            case "zone" ->
                rig.put(
                        catalogs.zones,
                        name,
                        "region: 'r' "
                                + (rig.emulated
                                        ? "driver: SIM"
                                        : "driver: REMOTE remote { token_file: '/t' endpoint: '" + name + ":1' }"),
                        text);
            case "template" ->
                rig.put(catalogs.templates, name, "properties { machine_type: 'm' }", "properties {" + text + "}");
            case "group" ->
                rig.put(
                        catalogs.groups,
                        name,
                        (text.startsWith("zone:") ? "" : "region: 'r' ") + "versions { instance_template: 't' }",
                        text.replaceAll("\\bshape: (\\w+)", "distribution_policy { target_shape: $1 }")
                                .replaceAll("\\btemplate: (\\w+)", "versions { instance_template: '$1' }"));
            case "autoscaler" -> {
                InstanceGroupManager group = group(name);
                String place = group.hasZone() ? "zone: '" + group.getZone() + "'" : "region: 'r'";
                rig.put(
                        catalogs.autoscalers,
                        name,
                        place + " target: '" + name + "'",
                        "autoscaling_policy {" + text + "}");
            }
            case "reservation" ->
                rig.put(
                        catalog(verb),
                        name,
                        "specific_reservation { instance_properties { machine_type: 'm' } }",
                        text.replaceFirst("\\bcount: (\\d+)(.*)", "specific_reservation { count: $1 } $2"));
            case "quota", "healthCheck", "resourcePolicies" -> rig.put(catalog(verb), name, "", text);
            case "backend" ->
                rig.put(
                        catalog(verb),
                        name,
                        "",
                        text.replaceAll("\\bgroup: (\\w+)", "group: 'regions/r/instanceGroupManagers/$1'"));
            case "config" -> rig.put(catalog(verb), name, "region: 'r' instance_group_manager: 'g'", text);
            case "act" -> {
                List<String> parts = Splitter.on(' ').limit(3).splitToList(text);
                ActRequest.Builder request = ActRequest.newBuilder()
                        .setPath(group(name).getPath())
                        .setVerb(ActRequest.Verb.valueOf(parts.getFirst()));
                if (parts.get(1).endsWith(":")) {
                    Rig.parse(request, parts.get(1) + parts.get(2));
                } else {
                    pick(name, parts.get(2)).stream()
                            .limit(Integer.parseInt(parts.get(1)))
                            .forEach(instance -> request.addInstances(instance.getInstance()));
                }
                rig.run(rig.plane.groups.act(request.build()));
            }
            case "drain" -> rig.run(rig.plane.zones.drain(Paths.zone(name)));
            case "undrain" -> rig.run(rig.plane.zones.undrain(Paths.zone(name)));
            case "forget" -> rig.run(rig.plane.zones.forget(Paths.zone(name)));
            case "stop-unknown" -> rig.run(rig.plane.groups.stopUnknown(Rig.groupPath(name)));
            case "begin-deleting" -> {
                var _ = catalog(name)
                        .delete(DeleteRequest.newBuilder()
                                .setPath(Fields.text(resource(name, text), "path"))
                                .build());
                rig.plane.loop.runUntilIdle();
            }
            case "resize" ->
                rig.run(rig.plane.groups.resize(ResizeRequest.newBuilder()
                        .setPath(group(name).getPath())
                        .setSize(Integer.parseInt(text))
                        .build()));
            case "delete" ->
                rig.run(catalog(name)
                        .delete(DeleteRequest.newBuilder()
                                .setPath(Fields.text(resource(name, text), "path"))
                                .build()));
            default -> {
                return false;
            }
        }
        return true;
    }

    private boolean happen(String verb, String subject, String rest) {
        switch (verb) {
            case "advance" -> rig.pass(Spans.parse(subject).orElseThrow());
            case "clock" ->
                rig.run(rig.plane.emulator.moveClock(
                        _ -> OffsetDateTime.parse(subject).toInstant()));
            case "restart" -> rig.restart();
            case "crash", "finish" -> rig.exit(pick(subject, rest).getFirst(), verb.equals("finish"));
            case "load" ->
                rig.run(rig.plane.emulator.setLoad(Rig.parse(
                                SetLoadRequest.newBuilder()
                                        .setPath(group(subject).getPath()),
                                rest)
                        .build()));
            case "push", "each" -> {
                List<String> parts = Splitter.on(' ').limit(3).splitToList(rest + " ");
                for (String instance : verb.equals("each") ? names(subject) : Set.of("")) {
                    WriteMetricRequest.Builder sample = WriteMetricRequest.newBuilder()
                            .setPath(group(subject).getPath())
                            .setMetric(parts.get(0))
                            .setValue(Double.parseDouble(parts.get(1)))
                            .setInstance(instance);
                    rig.run(rig.plane.scaling.writeMetric(
                            Rig.parse(sample, parts.get(2)).build()));
                }
            }
            case "repeat" ->
                IntStream.range(0, Integer.parseInt(subject))
                        .forEach(_ -> Splitter.on("; ").split(rest).forEach(this::run));
            case "sicken" -> {
                pick(subject, rest).forEach(rig::sicken);
                rig.plane.loop.runUntilIdle();
            }
            case "down", "up" ->
                rig.run(rig.plane.emulator.setZone(SetZoneRequest.newBuilder()
                        .setZone(subject)
                        .setDown(verb.equals("down"))
                        .build()));
            case "cut" -> rig.cutOff(subject);
            case "kill" -> rig.kill(subject);
            case "back" -> rig.reconnect(subject);
            case "backup" -> restore = rig.store.backUp();
            case "restore" -> {
                restore.run();
                rig.restart();
            }
            case "cure" -> {
                pick(subject, rest).forEach(rig::cure);
                rig.plane.loop.runUntilIdle();
            }
            case "cpu" ->
                pick(subject, "serving: true").stream()
                        .filter(instance -> !rig.unreachableZones.contains(instance.getZone()))
                        .forEach(instance ->
                                rig.report(instance, run -> new Driver.Measured(run, Double.parseDouble(rest))));
            case "answer" -> {
                List<String> parts = Splitter.on(' ').limit(2).splitToList(rest + " ");
                rig.queries
                        .get(subject)
                        .accept(new MetricSource.Values(
                                Map.of(Map.of(), Double.parseDouble(parts.getFirst())),
                                parts.getLast().strip()));
                rig.plane.loop.runUntilIdle();
            }
            case "break" -> rig.brokenZones.add(subject);
            case "mend" -> rig.brokenZones.remove(subject);
            case "remember" -> remembered = names(subject);
            default -> {
                return false;
            }
        }
        return true;
    }

    private void check(String verb, String subject, String rest) {
        switch (verb) {
            case "expect" ->
                assertThat(perZone(subject, instance -> instance.getCurrentAction() != InstanceAction.Value.DELETING))
                        .isEqualTo(rest);
            case "running" ->
                assertThat(perZone(subject, instance -> instance.getInstanceStatus() == InstanceStatus.Value.RUNNING))
                        .isEqualTo(rest);
            case "serving" -> {
                assertThat(perZone(subject, ManagedInstance::getServing)).isEqualTo(rest);
                GroupStatus status = group(subject).getStatus();
                assertThat(perZone(zone -> status.getZonesOrDefault(zone, GroupStatus.ZoneCount.getDefaultInstance())
                                .getServing()))
                        .isEqualTo(rest);
            }
            case "alive" -> assertThat(perZone(zone -> rig.runsIn(zone).size())).isEqualTo(subject);
            case "published" ->
                assertThat(perZone(
                                subject,
                                instance -> Serving.isPublished(Iterables.find(
                                        rig.plane.groups.stored(instance.getGroup()),
                                        stored -> stored.getId() == instance.getId()))))
                        .isEqualTo(rest);
            case "state" ->
                assertThat(Explanations.state(group(subject).getStatus()))
                        .as(() -> text(group(subject).getStatus()))
                        .isEqualTo(rest);
            case "says" ->
                assertThat(String.join(" ", group(subject).getStatus().getProblemsList()))
                        .contains(rest);
            case "charted" ->
                assertThat(rig
                                .run(rig.plane.groups.servingHistory(
                                        group(subject).getPath()))
                                .stream()
                                .map(counts -> perZone(zone -> counts.getZonesOrDefault(zone, 0)))
                                .collect(joining(" ")))
                        .isEqualTo(rest);
            case "left" ->
                assertThat(rig.run(rig.plane.zones.drainProgress(Paths.zone(subject))).getRemainingList().stream()
                                .map(DrainProgress.Remaining::getReason)
                                .distinct()
                                .collect(joining(" ")))
                        .matches(rest);
            case "grace" -> assertThat(rig.lastGrace).hasSeconds(Long.parseLong(subject));
            case "groups" -> assertThat(rig.plane.catalogs.groups.table().all()).hasSize(Integer.parseInt(subject));
            case "explains" ->
                assertThat(text(rig.run(rig.plane.scaling.explain(group(subject).getPath()))))
                        .contains(rest);
            case "endings" ->
                assertThat(rig.endings.stream().map(Ending::name).collect(joining(" ")))
                        .isEqualTo((subject + " " + rest).strip());
            case "starts" -> assertThat(rig.starts).isEqualTo(Integer.parseInt(subject));
            case "decided" ->
                assertThat(rig.run(rig.plane.groups.listDecisions(GroupPageRequest.newBuilder()
                                        .setPath(group(subject).getPath())
                                        .build()))
                                .items())
                        .map(Script::text)
                        .anyMatch(decision ->
                                Splitter.on(" & ").splitToStream(rest).allMatch(decision::contains));
            case "size" ->
                assertThat(group(subject).getStatus().getTargetSize()).isEqualTo(Integer.parseInt(rest));
            case "kept" ->
                assertThat(Sets.intersection(remembered, names(subject))).hasSize(Integer.parseInt(rest));
            case "count" -> {
                List<String> parts = Splitter.on(' ').limit(2).splitToList(rest);
                assertThat(pick(subject, parts.getLast()))
                        .as(() -> instances(subject).stream().map(Script::text).collect(joining("\n")))
                        .hasSize(Integer.parseInt(parts.getFirst()));
            }
            case "errors" ->
                assertThat(rig.run(rig.plane.groups.listErrors(GroupPageRequest.newBuilder()
                                        .setPath(group(subject).getPath())
                                        .build()))
                                .items())
                        .map(error -> error.getError().getCode())
                        .containsExactlyElementsOf(
                                Splitter.on(' ').omitEmptyStrings().split(rest));
            case "shows", "lacks" -> {
                List<String> parts = Splitter.on(' ').limit(2).splitToList(rest);
                String text = text(resource(subject, parts.getFirst()));
                assertThat(text.contains(parts.getLast())).as(text).isEqualTo(verb.equals("shows"));
            }
            default -> throw new AssertionError("Unknown command " + verb);
        }
    }

    private Catalog<?> catalog(String noun) {
        return switch (noun) {
            case "group" -> rig.plane.catalogs.groups;
            case "template" -> rig.plane.catalogs.templates;
            case "config" -> catalog("perInstanceConfigs");
            default ->
                rig.plane.catalogs.all().stream()
                        .filter(each -> each.kind().collection().startsWith(noun))
                        .findFirst()
                        .orElseThrow();
        };
    }

    private Message resource(String noun, String name) {
        return rig.find(catalog(noun), name).orElseThrow();
    }

    public InstanceGroupManager group(String name) {
        return rig.find(rig.plane.catalogs.groups, name).orElseThrow();
    }

    public List<ManagedInstance> instances(String group) {
        return rig.instances(group(group).getPath());
    }

    private Set<String> names(String group) {
        return instances(group).stream().map(ManagedInstance::getName).collect(toSet());
    }

    /** The instances whose text has every one of the parts that " & " joins. */
    private List<ManagedInstance> pick(String group, String wanted) {

        return instances(group).stream()
                .filter(instance -> Splitter.on(" & ").splitToStream(wanted).allMatch(text(instance)::contains))
                .toList();
    }

    private static String text(Message message) {
        return TextFormat.printer()
                .emittingSingleLine(true)
                .printToString(message)
                .replace('"', '\'');
    }

    private String perZone(String group, Predicate<ManagedInstance> counted) {
        List<String> zones = instances(group).stream()
                .filter(counted)
                .map(ManagedInstance::getZone)
                .toList();
        return perZone(zone -> Collections.frequency(zones, zone));
    }

    private static String perZone(ToIntFunction<String> count) {
        return ZONES.stream().map(zone -> "" + count.applyAsInt(zone)).collect(joining("/"));
    }
}
