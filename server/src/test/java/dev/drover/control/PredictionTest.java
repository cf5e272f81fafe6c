package dev.drover.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.control.catalog.Catalogs;
import dev.drover.resources.Explanations;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.DeleteRequest;
import dev.drover.v1.SetLoadRequest;
import java.time.Duration;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** U9, with a load of 2 cores that is 20 from 09:00 to 17:00. */
@ExtendWith(AsServer.class)
class PredictionTest {
    private static final String GROUP = Rig.groupPath("g");

    private final Rig rig = new Rig(true, 1);

    @BeforeEach
    void start() {
        Catalogs catalogs = rig.plane.catalogs;
        rig.put(catalogs.zones, "a", "region: 'r'", "");
        rig.put(catalogs.templates, "t", "", "");
        rig.put(catalogs.groups, "g", "region: 'r' versions { instance_template: 't' }", "");
        rig.put(
                catalogs.autoscalers,
                "g",
                "region: 'r' target: 'g'",
                "autoscaling_policy { min_num_replicas: 1 max_num_replicas: 99 cool_down_period_sec: 600 cpu_utilization { utilization_target: 0.5 predictive_method: OPTIMIZE_AVAILABILITY } }");
    }

    private void hold(double cores, int minutes) {
        rig.run(rig.plane.emulator.setLoad(
                SetLoadRequest.newBuilder().setPath(GROUP).setCpu(cores).build()));
        rig.pass(Duration.ofMinutes(minutes));
    }

    private void live(int days, IntPredicate busy) {
        for (int day = 0; day < days; day++) {
            hold(2, 9 * 60);
            hold(busy.test(day) ? 20 : 2, 8 * 60);
            hold(2, 7 * 60);
        }
    }

    private int size() {
        return rig.instances(GROUP).size();
    }

    @Test
    void itGrowsOneInitializationPeriodAheadFromHistoryThatSurvivesARestart() {
        live(4, _ -> true);
        rig.restart();
        hold(2, 8 * 60 + 49);
        assertThat(size()).isEqualTo(4);
        hold(2, 1);
        assertThat(size()).isEqualTo(40);
        assertThat(Explanations.why(rig.run(rig.plane.scaling.explain(GROUP)).getHistory(0)))
                .isEqualTo("predicted cpu (daily cycle) asks for 40");
    }

    @Test
    void itWaitsForThreeDaysOfHistory() {
        live(2, _ -> true);
        hold(2, 8 * 60 + 59);
        assertThat(size()).isEqualTo(4);
    }

    @Test
    void itLearnsWhichDaysOfTheWeekAreQuiet() {
        live(19, day -> day % 7 < 5);
        hold(2, 8 * 60 + 59);
        assertThat(size()).as("on Saturday").isEqualTo(4);
        hold(2, 2 * 24 * 60);
        assertThat(size()).as("on Monday").isEqualTo(40);
    }

    @Test
    void itNeverGoesBelowTheLiveSignal() {
        live(4, _ -> true);
        hold(2, 9 * 60);
        hold(20, 10 * 60);
        assertThat(size()).isEqualTo(40);
    }

    @Test
    void theHistoryIsLostWithTheAutoscaler() {
        live(4, _ -> true);
        Autoscaler autoscaler = rig.find(rig.plane.catalogs.autoscalers, "g").orElseThrow();
        rig.run(rig.plane.catalogs.autoscalers.delete(
                DeleteRequest.newBuilder().setPath(autoscaler.getPath()).build()));
        rig.run(rig.plane.catalogs.autoscalers.create(autoscaler, ""));
        hold(2, 8 * 60 + 59);
        assertThat(size()).isEqualTo(4);
    }
}
