package dev.drover.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.FieldMask;
import dev.drover.control.state.Table;
import dev.drover.v1.DeleteRequest;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.Version;
import dev.drover.v1.Zone;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What the control plane takes on, and what it stores. */
@ExtendWith(AsServer.class)
class AdmissionTest {
    private static final String SCRIPT = "x".repeat(250_000);

    private final Rig rig = new Rig(false, 1);
    private final Script script = new Script(rig);

    private void template(String name, String text) {
        rig.run(rig.plane.catalogs.templates.create(
                InstanceTemplate.newBuilder()
                        .setName(name)
                        .setProperties(InstanceProperties.newBuilder()
                                .addCommand("true")
                                .putMetadata("script", text))
                        .build(),
                ""));
    }

    private InstanceGroupManager group(String name, String template, int size) {
        return rig.run(rig.plane.catalogs.groups.create(
                InstanceGroupManager.newBuilder()
                        .setName(name)
                        .setZone("a")
                        .setTargetSize(size)
                        .addVersions(Version.newBuilder().setInstanceTemplate(template))
                        .build(),
                ""));
    }

    @Test
    void aTemplateIsStoredOnceAndOutlivesItsDeletionWhileAnInstanceHasIt() {
        template("old", SCRIPT);
        template("new", "");
        List<InstanceGroupManager> groups =
                IntStream.range(0, 20).mapToObj(i -> group("g" + i, "old", 1)).toList();
        assertThat(rig.store.bytes()).isBetween(250_000L, 350_000L);

        groups.forEach(group -> rig.run(rig.plane.catalogs.groups.update(
                group.toBuilder()
                        .setVersions(0, Version.newBuilder().setInstanceTemplate("new"))
                        .build(),
                FieldMask.getDefaultInstance())));
        rig.run(rig.plane.catalogs.templates.delete(DeleteRequest.newBuilder()
                .setPath(groups.getFirst().getVersions(0).getInstanceTemplate())
                .build()));
        rig.restart();
        assertThat(rig.store.bytes()).isBetween(250_000L, 350_000L);
        assertThat(rig.runs.values())
                .hasSize(20)
                .allMatch(run -> run.properties().getMetadataOrThrow("script").equals(SCRIPT));

        groups.forEach(group -> rig.run(rig.plane.catalogs.groups.delete(
                DeleteRequest.newBuilder().setPath(group.getPath()).build())));
        assertThat(rig.store.bytes()).isLessThan(100_000);
    }

    @Test
    void aTemplateThatNoOrderCouldCarryIsRefused() {
        template("huge", SCRIPT.repeat(13));
        assertThatThrownBy(() -> group("g", "huge", 1)).hasMessageContaining("a driver takes at most 3145728");
    }

    @Test
    void anAutoscalerStopsAtWhatTheHeapHoldsAndAFullServerStillShrinks() {
        rig.heapBytes = 500_000;
        rig.restart();
        script.run("group g target_size: 3", "autoscaler g min_num_replicas: 250 max_num_replicas: 250");
        assertThat(rig.runs.size()).isBetween(50, 140);
        assertThat(rig.plane.faults.newestFirst().getFirst().getMessage()).contains("-Xmx");

        script.run(
                "refused group h target_size: 3 => holds no more",
                "delete autoscaler g",
                "resize g 3",
                "advance 1m",
                "group h target_size: 3");
    }

    @Test
    void readsGoOnHoweverManyReportsAFailingStoreHasNotTaken() {
        script.run("group g target_size: 3");
        rig.store.failing = true;
        Table<Zone> zones = rig.plane.catalogs.zones.table();
        for (int i = 0; i < 10_000; i++) {
            String text = "report " + i;
            rig.plane.loop.observe(() -> zones.put(
                    "zones/a",
                    zones.get("zones/a").toBuilder().setDescription(text).build()));
        }
        CompletableFuture<Zone> read = rig.plane.catalogs.zones.get("zones/a");
        for (int turns = 0; turns < 3; turns++) {
            rig.plane.loop.runUntilIdle();
        }
        assertThat(read).isCompleted();

        rig.store.failing = false;
        rig.plane.loop.runUntilIdle();
        assertThat(zones.get("zones/a").getDescription()).isEqualTo("report 9999");
    }

    @Test
    void codeWithNoCallerMayDoNothing() {
        Zone zone = Zone.newBuilder().setName("z").setRegion("r").build();
        // Another thread, which the test's own caller does not reach.
        Future<Zone> reply = CompletableFuture.supplyAsync(() -> rig.run(rig.plane.catalogs.zones.create(zone, "")));
        assertThatThrownBy(reply::get).hasMessageContaining("needs the role admin");
    }
}
