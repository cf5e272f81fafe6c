package dev.drover.control;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.control.ports.Driver;
import dev.drover.control.ports.Faults;
import dev.drover.control.ports.MetricSource;
import dev.drover.control.ports.Revocations;
import dev.drover.control.state.Footprint;
import dev.drover.control.state.History;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.ResizeRequest;
import dev.drover.v1.SizeChange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(AsServer.class)
class ControlLoopTest {
    private static final String HOURLY =
            "autoscaler g min_num_replicas: 1 max_num_replicas: 9 scaling_schedules { key: 's'"
                    + " value { schedule: '0 1 * * *' duration_sec: 3600 min_required_replicas: 6 } }";

    private final Rig rig = new Rig(false, 1);
    private final Script script = new Script(rig);

    @Test
    void aWriteThatCannotBeStoredChangesAndStartsNothing() {
        script.run("group g target_size: 3");
        rig.store.failing = true;
        script.run("refused resize g 6 => The disk is full", "size g 3", "expect g 1/1/1");
        assertThat(rig.runs).hasSize(3);

        rig.store.failing = false;
        script.run("resize g 6", "running g 2/2/2");
    }

    @Test
    void aRepeatOfAWriteThatCannotBeStoredIsNotAcknowledged() {
        script.run("group g target_size: 3");
        ResizeRequest request = ResizeRequest.newBuilder()
                .setPath(Rig.groupPath("g"))
                .setSize(5)
                .build();
        rig.store.failing = true;

        List<CompletableFuture<?>> replies =
                List.of(rig.plane.groups.resize(request), rig.plane.groups.resize(request));
        rig.plane.loop.runUntilIdle();

        assertThat(replies).allMatch(CompletableFuture::isCompletedExceptionally);
    }

    @Test
    void aDeathDuringAStoreFailureIsRepairedAfterIt() {
        script.run("group g target_size: 3", "advance 1m");
        rig.store.failing = true;
        script.run("crash g zone: 'b'");
        assertThat(rig.runs).hasSize(2);

        rig.store.failing = false;
        script.run("advance 1s", "running g 1/1/1", "errors g INSTANCE_EXITED");
        assertThat(rig.runs).hasSize(3);
    }

    @Test
    void theFirstGroupsOfAFloodDoNotWaitForTheLastAndAFailedCommitLosesNone() {
        int groups = 300;
        for (int i = 0; i < groups; i++) {
            script.run("group g" + i, HOURLY.replace("autoscaler g", "autoscaler g" + i));
        }
        List<Long> grownByCommit = new ArrayList<>();
        rig.plane.loop.afterCommit(changes -> {
            long grown = changes.stream()
                    .filter(change -> change.after() instanceof SizeChange)
                    .count();
            if (grown > 0) {
                grownByCommit.add(grown);
                rig.store.failing = grownByCommit.size() == 2;
            }
        });

        rig.stepClock(Duration.ofMinutes(90));
        assertThat(grownByCommit).containsExactly(50L, 100L);
        assertThat(rig.runs).hasSize(groups + 150 * 5);

        rig.store.failing = false;
        script.run("advance 1s");
        assertThat(rig.runs).hasSize(groups * 6);
    }

    @Test
    void anIdleGroupCostsNoCommits() {
        script.run("group g", HOURLY, "advance 11m");
        int commits = rig.store.commits;
        script.run("advance 30m", "expect g 1/0/0");
        assertThat(rig.store.commits).isEqualTo(commits);
    }

    @Test
    void afterAClockStepSchedulesActAtOnceAndNothingShrinksEarly() {
        script.run("group g", HOURLY);
        rig.stepClock(Duration.ofMinutes(90));
        script.run("size g 6", "advance 30m", "advance 4m");

        rig.stepClock(Duration.ofHours(5));
        script.run("size g 6", "advance 359s", "size g 6", "advance 1s", "size g 1");
    }

    @Test
    void afterAClockStepBackAWindowThatHasNotBegunIsNotActive() {
        script.run("group g", HOURLY, "advance 61m", "shows autoscaler g state: ACTIVE");
        rig.stepClock(Duration.ofMinutes(-30));
        script.run("shows autoscaler g state: READY", "size g 6");
    }

    @Test
    void aRealServerRefusesEmulatorControlsAndTemplatesWithNoCommand() {
        script.run(
                "refused clock 2030-01-01T00:00:00Z => no emulator controls",
                "refused group g zone: 'local-a' => has no command");
    }

    @Test
    void startUpCpuCausesNoRunawayNotEvenAfterTheInitializationPeriod() {
        script.run("template two machine_type: 'n2-standard-2'", "group g template: two target_size: 4", "advance 10m");
        Set<Long> old =
                script.instances("g").stream().map(ManagedInstance::getId).collect(toSet());
        script.run(
                "resize g 5",
                "autoscaler g max_num_replicas: 20 cool_down_period_sec: 180 cpu_utilization {"
                        + " utilization_target: 0.5 }");
        for (int second = 5; second <= 400; second += 5) {
            script.run("advance 5s");
            for (ManagedInstance instance : script.instances("g")) {
                double share = old.contains(instance.getId()) || second > 150 ? 0.45 : 1.0;
                rig.report(instance, run -> new Driver.Measured(run, 2 * share));
            }
            script.run("size g 5");
        }
        script.run(
                "shows autoscaler g signal: CPU size: 5 value: 0.45",
                "advance 2m",
                "shows autoscaler g MISSING_CPU_DATA_POINTS");
    }

    @Test
    void aFailingPrometheusHoldsTheSizeAtOnceAndIsPolledOnlyWhileItIsNeeded() {
        script.run(
                "group g",
                "autoscaler g min_num_replicas: 0 max_num_replicas: 20 stabilization_period_sec: 0 custom_metric_utilizations {"
                        + " metric: 'jobs' single_instance_assignment: 1 prometheus { url:"
                        + " 'http://prometheus.test' query: 'q' } }");
        rig.queries
                .get("q")
                .accept(new MetricSource.Values(Map.of(Map.of("queue", "a"), 4.0, Map.of("queue", "b"), 5.0), ""));
        script.run("size g 9");
        rig.queries.get("q").accept(new MetricSource.Failure("it cannot be reached", false));
        script.run("shows autoscaler g The metric jobs has no data: it cannot be reached", "advance 25m", "size g 9");
        rig.queries.get("q").accept(new MetricSource.Values(Map.of(Map.of("queue", "a"), 4.0), ""));
        script.run("size g 4", "delete autoscaler g");
        assertThat(rig.queries).isEmpty();
    }

    @Test
    void aStoreBelongsToOneMode() {
        ControlPlane.Setting emulator = new ControlPlane.Setting(
                true,
                History.LIMIT,
                Optional.empty(),
                () -> Rig.START,
                () -> 0,
                new Random(1),
                "",
                List::of,
                (_, _) -> Map.of(),
                null,
                null,
                Revocations.inMemory(),
                new Faults(() -> Rig.START),
                Footprint.NO_LIMIT);
        assertThatThrownBy(() -> new ControlPlane(rig.store, emulator))
                .hasMessageContaining("belongs to a real server");
    }

    @Test
    void theWriteCheckFailsWhileAnIdleStoreRefusesWritesAndWritesAtMostOnceASecond() {
        Rig idle = new Rig(false, 1);
        idle.run(idle.plane.writeCheck.check());
        int commits = idle.store.commits;
        idle.run(idle.plane.writeCheck.check());
        assertThat(idle.store.commits).isEqualTo(commits);

        idle.store.failing = true;
        idle.pass(Duration.ofSeconds(1));
        assertThatThrownBy(() -> idle.run(idle.plane.writeCheck.check())).hasMessageContaining("The disk is full");
        assertThat(idle.plane.loop.counters().faults()).isPositive();
        idle.store.failing = false;
        idle.pass(Duration.ofSeconds(1));
        idle.run(idle.plane.writeCheck.check());
    }
}
