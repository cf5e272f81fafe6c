package dev.drover.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.ZoneReport;
import dev.drover.v1.AccessRole;
import dev.drover.v1.ActRequest;
import dev.drover.v1.AllowProjectRequest;
import dev.drover.v1.ApiToken;
import dev.drover.v1.InstanceResources;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.TaskFault;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Zones whose drivers fall out of touch, or find more than the store knows. */
@ExtendWith(AsServer.class)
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
    void aProcessZoneCannotMoveToAnotherServerWithItsInstances() {
        assertThatThrownBy(() -> rig.put(rig.plane.catalogs.zones, "local-a", "", "host: 'there'"))
                .hasMessageContaining("would be left behind");
    }

    @Test
    void theDataThatAZoneReportsPinsInstancesThatTheStoreHasNoRecordOf() {
        rig.put(
                rig.plane.catalogs.groups,
                "db",
                "region: 'local' versions { instance_template: 't' }",
                "stateful_policy { disks { device_name: 'd' } }");
        rig.cutOff("local-c");
        report("local-c", new ZoneReport.Surveyed(rig.runsIn("local-c"), Optional.of(Set.of("default.local.db.db-0"))));
        String db = GROUP.replaceFirst("g$", "db");
        rig.run(rig.plane.groups.act(ActRequest.newBuilder()
                .setPath(db)
                .setVerb(ActRequest.Verb.CREATE)
                .addInstances("db-0")
                .build()));
        assertThat(rig.instances(db)).extracting(ManagedInstance::getZone).containsExactly("local-c");
    }

    @Test
    void aDriversFaultIsCountedAndShownOnTheGroupsOfItsZone() {
        report("local-a", new ZoneReport.Fault("Trimming logs", "No space left"));
        assertThat(rig.plane.loop.counters().faults()).isEqualTo(1);
        assertThat(rig.plane.faults.newestFirst())
                .extracting(TaskFault::getMessage)
                .containsExactly("No space left");
        assertThat(problems()).contains("Trimming logs failed for 'local-a'").doesNotContain("No space left");
        rig.pass(Duration.ofMinutes(6));
        assertThat(problems()).isEmpty();
    }

    @Test
    void aRevokedTokenStaysRevokedAfterARestore() {
        ApiToken token = ApiToken.newBuilder()
                .setName("ci")
                .putRoles("default", AccessRole.EDITOR)
                .build();
        String secret = rig.run(rig.plane.tokens.create(token)).getSecret();
        Runnable restore = rig.store.backUp();
        rig.run(rig.plane.tokens.revoke("tokens/ci"));
        restore.run();
        rig.restart();
        assertThatThrownBy(() -> rig.plane.gate.caller("Bearer " + secret)).hasMessageContaining("revoked");
        assertThat(rig.run(rig.plane.tokens.list())).isEmpty();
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

        assertThatThrownBy(create::run).hasMessageContaining("drover zones allow local-a --project other");
        assertThatThrownBy(() -> rig.put(rig.plane.catalogs.zones, "local-a", "", "projects: 'other'"))
                .hasMessageContaining("uses the zone");
        assertThat(rig.run(rig.plane.zones.allow(AllowProjectRequest.newBuilder()
                                .setPath("zones/local-a")
                                .setProject("other")
                                .build()))
                        .getProjectsList())
                .containsExactly("default", "other");
        create.run();
    }
}
