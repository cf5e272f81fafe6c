package dev.drover.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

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
    void aStoreBelongsToOneMode() {
        ControlPlane.Setting emulator = new ControlPlane.Setting(
                true, Optional.empty(), () -> Rig.START, () -> 0, new Random(1), _ -> Map.of(), null);
        assertThatThrownBy(() -> new ControlPlane(rig.store, emulator))
                .hasMessageContaining("belongs to a real server");
    }
}
