package dev.drover.control;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import dev.drover.resources.Refusal;
import dev.drover.v1.DistributionPolicy.Shape;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceStatus;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.ResizeRequest;
import java.util.Collection;
import java.util.EnumSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What must hold for random zones, groups and events. Each seed is a case of its own. */
@ExtendWith(AsServer.class)
class AllocationPropertiesTest {
    private static final List<String> ZONES = List.of("a", "b", "c");
    private static final List<Shape> SHAPES = List.of(Shape.EVEN, Shape.BALANCED, Shape.ANY, Shape.ANY_SINGLE_ZONE);

    private Random random;
    private Script script;

    private void forSeeds(int count, Runnable property) {
        for (int seed = 1; seed <= count; seed++) {
            random = new Random(seed * 7919L);
            script = new Script(new Rig(true, seed));
            try {
                property.run();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("Seed " + seed + ": " + e.getMessage(), e);
            }
        }
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private void attempt(String command) {
        try {
            script.run(command);
        } catch (Refusal _) {
            // A random request may be impossible, and must then change nothing.
        }
    }

    private static int count(Collection<ManagedInstance> instances, Predicate<ManagedInstance> counted) {
        return (int) instances.stream().filter(counted).count();
    }

    private List<Integer> sizes(String group) {
        return ZONES.stream()
                .map(zone -> script.group(group)
                        .getStatus()
                        .getZonesOrDefault(zone, GroupStatus.ZoneCount.getDefaultInstance())
                        .getInstances())
                .toList();
    }

    @Test
    void nothingIsOverCommittedShapesHoldAndEveryRunConverges() {
        forSeeds(120, () -> {
            Map<String, Integer> poolSize =
                    Maps.toMap(List.of("a/p", "a/q", "b/p", "b/q", "c/p", "c/q"), _ -> random.nextInt(2, 9));
            for (String zone : ZONES) {
                script.run(
                        "zone %s boot_time_sec: %d reservation_release_sec: %d pools { name: 'p' size: %d spot_size: 2 } pools { name: 'q' size: %d spot_size: 0 }"
                                .formatted(
                                        zone,
                                        any(List.of(0, 30)),
                                        any(List.of(0, 90)),
                                        poolSize.get(zone + "/p"),
                                        poolSize.get(zone + "/q")));
                script.run("reservation r" + zone + " zone: '" + zone + "' count: 2");
            }
            int quota = random.nextInt(8, 30);
            script.run(
                    "quota q region: 'r' limit: " + quota,
                    "healthCheck h tcp_health_check {}",
                    "template other machine_type: 'other'",
                    "template spot scheduling { preemptible: true }");
            for (Shape shape : SHAPES) {
                script.run("group " + name(shape) + " shape: " + shape
                        + " auto_healing_policies { health_check: 'h' } update_policy { type: PROACTIVE }");
            }
            Runnable watch = () -> script.rig.onEveryCommit(instances -> checkLimits(instances, poolSize, quota));
            watch.run();

            for (int step = 0; step < 60; step++) {
                if (random.nextInt(25) == 0) {
                    script.run("restart");
                    watch.run();
                }
                randomEvent();
                IntSummaryStatistics even =
                        sizes("even").stream().mapToInt(size -> size).summaryStatistics();
                assertThat(even.getMax() - even.getMin()).as("Z7").isLessThanOrEqualTo(1);
            }
            endFaultsAndCheckConvergence();
        });
    }

    private static String name(Shape shape) {
        return Ascii.toLowerCase(shape.name()).replace('_', '-');
    }

    private static void checkLimits(Collection<ManagedInstance> instances, Map<String, Integer> poolSize, int quota) {

        assertThat(count(instances, instance -> !instance.getPool().isEmpty()))
                .as("quota")
                .isLessThanOrEqualTo(quota);
        for (String zone : ZONES) {
            List<ManagedInstance> here = instances.stream()
                    .filter(instance -> instance.getZone().equals(zone))
                    .toList();
            assertThat(count(here, instance -> !instance.getReservation().isEmpty()))
                    .as("reservation")
                    .isLessThanOrEqualTo(2);
            assertThat(count(
                            here,
                            instance -> instance.getPool().equals("p")
                                    && instance.getReservation().isEmpty()))
                    .as("pool p")
                    .isLessThanOrEqualTo(poolSize.get(zone + "/p") - 2);
            assertThat(count(here, instance -> instance.getPool().equals("q")))
                    .as("pool q")
                    .isLessThanOrEqualTo(poolSize.get(zone + "/q"));
            assertThat(count(
                            here,
                            instance -> instance.getInstanceStatus() == InstanceStatus.Value.RUNNING
                                    && instance.getVersion()
                                            .getInstanceTemplate()
                                            .endsWith("spot")))
                    .as("spot")
                    .isLessThanOrEqualTo(2);
        }
        assertThat(instances)
                .filteredOn(instance -> instance.getInstanceStatus() == InstanceStatus.Value.RUNNING)
                .allMatch(instance -> !instance.getPool().isEmpty());
        assertThat(instances.stream()
                        .filter(instance -> instance.getGroup().endsWith("single-zone"))
                        .map(ManagedInstance::getZone)
                        .distinct())
                .as("one zone")
                .hasSizeLessThan(2);
        assertThat(instances)
                .allMatch(instance -> instance.getPlacement().getRuleValue() > 0
                        && instance.getPlacement().getCauseValue() > 0);
        assertThat(instances)
                .filteredOn(instance -> instance.getCurrentAction() == InstanceAction.Value.DELETING)
                .allMatch(instance -> instance.getRemoval().getRuleValue() > 0);
    }

    private void randomEvent() {
        String group = name(any(SHAPES));
        List<ManagedInstance> running = script.instances(group).stream()
                .filter(instance ->
                        instance.getInstanceStatus() == InstanceStatus.Value.RUNNING && !instance.getDraining())
                .toList();
        String victim = running.isEmpty() ? "" : "name: '" + any(running).getName() + "'";
        switch (random.nextInt(victim.isEmpty() ? 8 : 12)) {
            case 0, 1 -> script.run("resize " + group + " " + random.nextInt(12));
            case 2 -> resizeAllAtOnce();
            case 3 -> script.run("advance " + random.nextInt(1, 120) + "s");
            case 4 -> script.run(any(List.of("down ", "up ", "up ")) + any(ZONES));
            case 5 -> script.run(any(List.of("break ", "mend ", "mend ")) + any(ZONES));
            case 6 -> script.run("group " + group + " template: " + any(List.of("t", "other", "spot")));
            case 7 ->
                script.run("group " + group + " target_stopped_size: " + random.nextInt(2) + " target_suspended_size: "
                        + random.nextInt(2) + " standby_policy { mode: " + any(List.of("MANUAL", "SCALE_OUT_POOL"))
                        + " }");
            case 8 -> script.run("crash " + group + " " + victim);
            case 9 -> script.run("sicken " + group + " " + victim);
            default ->
                attempt("act " + group + " "
                        + any(List.of(
                                "DELETE",
                                "ABANDON",
                                "RECREATE",
                                "APPLY_UPDATES",
                                "STOP",
                                "SUSPEND",
                                "BUSY",
                                "BUSY",
                                "IDLE",
                                "RETIRE"))
                        + " 1 "
                        + victim);
        }
    }

    private void resizeAllAtOnce() {
        SHAPES.stream()
                .map(shape -> script.rig.plane.groups.resize(ResizeRequest.newBuilder()
                        .setPath(Rig.groupPath(name(shape)))
                        .setSize(random.nextInt(12))
                        .build()))
                .toList()
                .forEach(script.rig::run);
    }

    private void endFaultsAndCheckConvergence() {
        script.run("restart", "delete quota q");
        ZONES.forEach(zone ->
                script.run("mend " + zone, "up " + zone, "zone " + zone + " pools { name: 'p' } pools { name: 'q' }"));
        script.run("advance 12h");
        int live = 0;
        for (Shape shape : SHAPES) {
            InstanceGroupManager group = script.group(name(shape));
            assertThat(group.getStatus().getIsStable()
                            && group.getStatus().getVersionTarget().getIsReached())
                    .as(() -> group + "" + script.instances(name(shape)))
                    .isTrue();
            script.run(
                    "count " + name(shape) + " " + group.getTargetSize() + " RUNNING & health: HEALTHY",
                    "count " + name(shape) + " " + group.getTargetStoppedSize() + " STOPPED",
                    "count " + name(shape) + " " + group.getTargetSuspendedSize() + " SUSPENDED");
            live += group.getTargetSize() + group.getTargetSuspendedSize();
        }
        assertThat(script.rig.runs).as("nothing leaks").hasSize(live);
        int commits = script.rig.store.commits;
        script.run("restart");
        assertThat(script.rig.store.commits).as("another pass changes nothing").isEqualTo(commits);
    }

    @Test
    void eachBalancedGrowthIsAsEvenAsABruteForceSearchFinds() {
        forSeeds(80, () -> {
            script.run("group g shape: BALANCED");
            for (int step = 0; step < 6; step++) {
                List<Integer> before = sizes("g");
                List<Integer> room = ZONES.stream().map(_ -> random.nextInt(7)).toList();
                IntStream.range(0, 3)
                        .forEach(i ->
                                script.run("zone " + ZONES.get(i) + " capacity: " + (before.get(i) + room.get(i))));
                int growth = random.nextInt(1 + room.get(0) + room.get(1) + room.get(2));
                script.run("resize g " + (script.group("g").getTargetSize() + growth));

                int best = Integer.MAX_VALUE;
                for (int a = 0; a <= room.get(0); a++) {
                    for (int b = 0; b <= room.get(1); b++) {
                        int c = growth - a - b;
                        if (c >= 0 && c <= room.get(2)) {
                            best = Math.min(
                                    best, unevenness(List.of(before.get(0) + a, before.get(1) + b, before.get(2) + c)));
                        }
                    }
                }
                assertThat(unevenness(sizes("g"))).isEqualTo(best);
                script.run("errors g");
            }
        });
    }

    private static int unevenness(List<Integer> sizes) {
        return sizes.stream().mapToInt(size -> size * size).sum();
    }

    @Test
    void anyLeavesNoMatchingReservationUnusedWhenItGrows() {
        forSeeds(80, () -> {
            script.run("group g shape: ANY");
            int slots = 0;
            for (int step = 0; step < 5; step++) {
                int count = random.nextInt(1, 5);
                script.run(
                        "reservation r%d zone: '%s' count: %d".formatted(step, any(ZONES), count),
                        "reservation closed%d zone: '%s' count: 3 specific_reservation_required: true"
                                .formatted(step, any(ZONES)));
                slots += count;
                int used = count(
                        script.instances("g"),
                        instance -> !instance.getReservation().isEmpty());
                int growth = random.nextInt(6);
                script.run("resize g " + (script.group("g").getTargetSize() + growth));
                assertThat(count(
                                script.instances("g"),
                                instance -> !instance.getReservation().isEmpty()))
                        .isEqualTo(Math.min(slots, used + growth));
            }
        });
    }

    @Test
    void anUpdateStaysInsideItsBudgets() {
        forSeeds(120, () -> {
            int size = random.nextInt(1, 25);
            boolean recreate = random.nextInt(3) == 0;
            int surge = recreate ? 0 : any(List.of(0, 3, 4, 7));
            int unavailable = any(surge == 0 ? List.of(3, 5) : List.of(0, 0, 3, 5));
            script.run(
                    "healthCheck h tcp_health_check {}",
                    "template v1 env { key: 'V' value: '1' }",
                    "template v2 machine_type: 'big'",
                    "group g target_size: %d auto_healing_policies { health_check: 'h' } update_policy { type: PROACTIVE minimal_action: %s replacement_method: %s max_surge { fixed: %d } max_unavailable { fixed: %d } }"
                            .formatted(
                                    size,
                                    any(List.of("RESTART", "REPLACE")),
                                    recreate ? "RECREATE" : "SUBSTITUTE",
                                    surge,
                                    unavailable));
            ZONES.forEach(zone -> script.run("zone " + zone + " boot_time_sec: " + random.nextInt(60)));
            script.rig.onEveryCommit(instances -> {
                assertThat(count(
                                instances,
                                instance -> instance.getInstanceStatus() == InstanceStatus.Value.RUNNING
                                        && instance.getCurrentAction() == InstanceAction.Value.NONE))
                        .as("available")
                        .isGreaterThanOrEqualTo(size - unavailable);
                assertThat(count(
                                instances,
                                instance -> EnumSet.of(InstanceStatus.Value.RUNNING, InstanceStatus.Value.STAGING)
                                        .contains(instance.getInstanceStatus())))
                        .as("started")
                        .isLessThanOrEqualTo(size + surge);
            });
            for (int change = 0; change < 5; change++) {
                String canary = random.nextBoolean()
                        ? ""
                        : " versions { name: 'canary' instance_template: 'v1' target_size { percent: "
                                + random.nextInt(101) + " } }";
                script.run(
                        "group g template: " + any(List.of("t", "v1", "v2")) + canary,
                        "advance " + random.nextInt(150) + "s");
            }
            script.run(
                    "group g template: v2",
                    "advance 1h",
                    "count g " + size + " RUNNING & instanceTemplates/v2",
                    "shows group g is_stable: true");
        });
    }
}
