package dev.drover.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.ZoneReport;
import dev.drover.v1.ActRequest;
import dev.drover.v1.InstanceResources;
import dev.drover.v1.InstanceStatus;
import dev.drover.v1.ManagedInstance;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Zones whose drivers fall out of touch, or find more than the store knows. */
class ZoneWatchTest {
    private static final String GROUP = "projects/default/regions/local/instanceGroupManagers/g";

    private final Rig rig = new Rig(false, 1);

    @BeforeEach
    void runThree() {
        rig.put(rig.plane.catalogs.templates, "t", "", "properties { command: 'x' }");
        rig.put(rig.plane.catalogs.healthChecks, "h", "", "tcp_health_check {}");
        group("distribution_policy { target_shape: BALANCED } target_size: 3");
    }

    private void group(String text) {
        rig.put(rig.plane.catalogs.groups, "g", "region: 'local' versions { instance_template: 't' }", text);
    }

    private String problems() {
        return String.join(
                " ", rig.run(rig.plane.catalogs.groups.get(GROUP)).getStatus().getProblemsList());
    }

    private void report(String zone, ZoneReport report) {
        rig.context.report(zone, report);
        rig.plane.loop.runUntilIdle();
    }

    private ManagedInstance in(String zone) {
        return Iterables.find(
                rig.instances(GROUP), instance -> instance.getZone().equals(zone));
    }

    @Test
    void anUnreachableZoneKeepsItsInstancesAndGetsNoNewOnes() {
        group("auto_healing_policies { health_check: 'h' initial_delay_sec: 0 }");
        ManagedInstance cutOff = in("local-a");
        report("local-a", new ZoneReport.Unreachable("The cable is out"));

        rig.sicken(cutOff);
        group("target_size: 5");
        rig.pass(Duration.ofHours(1));

        assertThat(problems()).contains("local-a", "The cable is out");
        assertThat(rig.endings).isEmpty();
        assertThat(in("local-a").getInstanceStatus()).isEqualTo(InstanceStatus.Value.RUNNING);
        assertThat(rig.runs.values())
                .extracting(launch -> launch.run().zone())
                .containsExactlyInAnyOrder("local-a", "local-b", "local-b", "local-c", "local-c");
    }

    @Test
    void whatWasAskedMeanwhileIsDoneWhenTheZoneIsBack() {
        report("local-a", new ZoneReport.Unreachable("The cable is out"));
        group("target_size: 0");
        assertThat(rig.runs).hasSize(1);

        report(
                "local-a",
                new ZoneReport.Surveyed(
                        List.of(Iterables.getOnlyElement(rig.runs.values()).run())));

        assertThat(rig.runs).isEmpty();
        assertThat(problems()).isEmpty();
    }

    @Test
    void aProcessZoneOfAnotherServerIsUnreachable() {
        assertThatThrownBy(() -> rig.put(rig.plane.catalogs.zones, "local-a", "", "host: 'there'"))
                .hasMessageContaining("would be left behind");

        rig.host = "there";
        rig.restart();

        assertThat(problems()).contains("belong to the server 'here'");
        assertThat(rig.instances(GROUP))
                .hasSize(3)
                .allMatch(instance -> instance.getInstanceStatus() == InstanceStatus.Value.RUNNING);
    }

    @Test
    void afterARestoreUnknownInstancesAreReportedAndNeitherKilledNorDoubled() {
        Runnable restore = rig.store.backUp();
        rig.exit(in("local-a"), false);
        rig.pass(Duration.ofMinutes(1));
        group("target_size: 5");
        Map<Long, Driver.Run> before = Map.copyOf(Maps.transformValues(rig.runs, Driver.Launch::run));

        restore.run();
        rig.restart();
        group("target_size: 5");

        assertThat(Maps.transformValues(rig.runs, Driver.Launch::run)).isEqualTo(before);
        assertThat(problems()).contains("2 of its instances run that the store does not know");

        rig.runs
                .keySet()
                .retainAll(rig.instances(GROUP).stream()
                        .map(ManagedInstance::getId)
                        .toList());
        rig.pass(Duration.ofSeconds(10));
        assertThat(problems()).isEmpty();
        assertThat(rig.instances(GROUP)).hasSize(5);
    }

    @Test
    void anAbandonedInstanceIsNotUnknown() {
        Driver.Launch abandoned = rig.runs.get(in("local-a").getId());
        rig.run(rig.plane.groups.act(ActRequest.newBuilder()
                .setPath(GROUP)
                .setVerb(ActRequest.Verb.ABANDON)
                .addInstances(in("local-a").getName())
                .build()));
        rig.runs.put(abandoned.run().id(), abandoned);

        rig.restart();
        group("target_size: 3");

        assertThat(problems()).isEmpty();
        assertThat(rig.instances(GROUP)).hasSize(3);
    }

    @Test
    void aZonesSupplyIsItsRoom() {
        group("target_size: 0");
        for (String zone : List.of("local-a", "local-b", "local-c")) {
            report(
                    zone,
                    new ZoneReport.Nodes(
                            InstanceResources.newBuilder()
                                    .setCpuMhz(9000)
                                    .setMemoryMb(zone.equals("local-a") ? 599 : 9000)
                                    .build(),
                            ""));
        }

        group("target_size: 7");

        assertThat(rig.instances(GROUP))
                .filteredOn(instance -> instance.getZone().equals("local-a"))
                .hasSize(1);
        assertThat(rig.runs).hasSize(7);
    }

    @Test
    void aProjectUsesOnlyTheZonesThatAdmitIt() {
        rig.put(rig.plane.catalogs.templates, "theirs", "project: 'other'", "properties { command: 'x' }");
        Runnable create = () -> rig.put(
                rig.plane.catalogs.groups,
                "theirs",
                "project: 'other' zone: 'local-a' versions { instance_template: 'theirs' }",
                "");

        assertThatThrownBy(create::run).hasMessageContaining("may not use the zone 'local-a'");
        assertThatThrownBy(() -> rig.put(rig.plane.catalogs.zones, "local-a", "", "projects: 'other'"))
                .hasMessageContaining("uses the zone");
        rig.put(rig.plane.catalogs.zones, "local-a", "", "projects: ['default', 'other']");
        create.run();
    }
}
