package dev.drover.examples;

import static dev.drover.examples.Api.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import dev.drover.client.DataDir;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.Zone;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A region of two real agents, of which one dies, is drained or is restarted. */
class LostMachineIT {
    private static final String SLEEP = "command: ['sleep', '600']";
    private static final int NEVER = 3600;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final String grpcPort = "--grpc-port=" + Ports.free();
    private Api api;
    private Agent a;
    private Agent b;

    private void start(int lostAfterSec) throws IOException {
        sandbox.startServer(grpcPort);
        api = new Api(sandbox);
        a = new Agent(sandbox, "lab-a");
        b = new Agent(sandbox, "lab-b");
        api.zone(a.settings(lostAfterSec));
        api.zone(b.settings(lostAfterSec));
    }

    private String namesIn(Agent agent, String group) {
        return api.instances(group).stream()
                .filter(instance -> instance.getZone().equals(agent.zone))
                .map(ManagedInstance::getName)
                .collect(joining(" "));
    }

    @Test
    void aDeadMachinesInstancesAreReportedAndReplacedAndItIsUsedAgainWhenItReturns() throws Exception {
        start(12);
        api.group("web", SLEEP, "region: 'lab' target_size: 4");
        api.awaitStable("web", 4);
        b.die();

        eventually(() ->
                assertThat(api.metric("drover_group_serving_instances", "web")).isEqualTo(2));
        assertThat(api.metric("drover_group_running_instances", "web")).isEqualTo(2);
        assertThat(api.get("/metrics")).contains("drover_zone_up{region=\"lab\",zone=\"lab-b\"} 0");
        assertThat(api.drover("groups list").ok())
                .containsPattern("web +lab +EVEN +4 +2 +no .*Short: 2 of 4 serving; 2 in the zone 'lab-b'");
        assertThat(api.drover("groups wait web --timeout 1s").status()).isEqualTo(6);

        assertThat(api.drover("groups wait web").ok()).contains("Stable: 4 of 4 serving");
        assertThat(api.processes("web").values()).containsExactly("lab-a", "lab-a", "lab-a", "lab-a");
        assertThat(api.metric("drover_instance_failures_total", "web")).isEqualTo(2);
        assertThat(api.drover("zones list").ok()).containsPattern("lab-b .* LOST");

        b.start();
        eventually(() -> assertThat(api.processes("web").values())
                .containsExactlyInAnyOrder("lab-a", "lab-a", "lab-b", "lab-b"));
        api.awaitStable("web", 4);
        assertThat(Sandbox.instanceFolders(b.dir())).hasSize(2);
    }

    @Test
    void noHealthyInstanceIsRemovedForADeadOneAndForgettingTheZoneEndsEveryWait() throws Exception {
        start(NEVER);
        api.group("grown", SLEEP, "region: 'lab' target_size: 4");
        api.group("shrunk", SLEEP, "region: 'lab' target_size: 3");
        api.group("moved", SLEEP, "region: 'lab' target_size: 2");
        api.awaitStable("grown", 4);
        api.awaitStable("shrunk", 3);
        api.awaitStable("moved", 2);
        a.die();
        eventually(() -> assertThat(api.group("grown").getStatus().getServing()).isEqualTo(2));

        Set<Long> survivors = api.processes("grown").keySet();
        api.drover("groups delete-instances grown " + namesIn(a, "grown")).ok();
        api.drover("groups resize grown 6").ok();
        eventually(() -> assertThat(api.processes("grown").keySet()).hasSize(6).containsAll(survivors));

        Map<Long, String> last = api.processes("shrunk");
        api.drover("groups resize shrunk 1").ok();

        api.edit(
                "moved",
                group -> group.getDistributionPolicyBuilder().clearZones().addZones(b.zone));
        eventually(() -> assertThat(api.instances("moved"))
                .filteredOn(ManagedInstance::getDraining)
                .hasSize(1));
        assertThat(api.processes("moved")).hasSize(2);
        assertThat(api.drover("explain moved").ok())
                .contains("drover zones forget lab-a")
                .doesNotContain("SIGTERM");
        assertThat(api.drover("zones forget lab-b").failed()).contains("still answers");
        assertThat(api.drover("zones forget lab-a").ok()).contains("gave up 5 instances");
        for (String group : List.of("grown", "shrunk")) {
            api.edit(
                    group,
                    edited -> edited.getDistributionPolicyBuilder().clearZones().addZones(b.zone));
        }
        api.call(server -> {
            server.resources(Zone.getDefaultInstance()).delete("zones/lab-a");
            return server;
        });
        api.awaitStable("moved", 2);
        api.awaitStable("shrunk", 1);
        assertThat(api.processes("shrunk")).hasSize(1).isEqualTo(last);
    }

    /** The survivor's CPU is real: it is busy while its file exists. */
    @Test
    void anAutoscaledGroupGrowsWhenItsSurvivorsAreOverTheirTarget() throws Exception {
        start(NEVER);
        Path busy = sandbox.home.resolve("busy");
        api.group(
                "pool",
                Api.shell(
                        "until [ -e '" + busy + "' ]; do sleep 0.2; done; [ -z \"$(find '" + busy
                                + "' -newer \"$DROVER_METADATA\")\" ] || timeout 60 sh -c 'while :; do :; done'; exec sleep 600"),
                "region: 'lab' target_size: 2");
        api.awaitStable("pool", 2);
        b.die();
        Files.createFile(busy);
        api.create(
                Autoscaler.getDefaultInstance(),
                "name: 'pool' region: 'lab' target: 'pool' autoscaling_policy { min_num_replicas: 2 max_num_replicas: 3 cool_down_period_sec: 0 cpu_utilization { utilization_target: 0.2 } }");
        eventually(() -> assertThat(api.processes("pool").values()).containsExactly("lab-a", "lab-a"));
        assertThat(api.drover("explain pool").ok()).contains("target size 3");
    }

    @Test
    void statefulInstancesFindTheirDataAndNeverStartEmptyByThemselves() throws Exception {
        start(2);
        api.group(
                "db",
                Api.shell("echo started >>history; echo \"starts: $(wc -l <history)\"; exec sleep 600"),
                "region: 'lab' stateful_policy { disks { device_name: 'data' } }");
        api.drover("groups create-instances db db-0 db-1").ok();
        api.awaitStable("db", 2);
        api.drover("groups delete-instances db db-0 db-1").ok();
        api.awaitStable("db", 0);
        api.drover("groups create-instances db db-1 db-0").ok();
        api.awaitStable("db", 2);
        assertThat(api.drover("groups logs db").ok().replaceAll("\\S+Z ", "").lines())
                .containsExactly("db-0  starts: 2", "db-1  starts: 2");
        assertThat(api.drover("zones drain lab-b --wait").failed()).contains("db-1", "It is stateful");

        b.die();
        eventually(() -> assertThat(api.drover("zones list").ok()).contains("LOST"));
        assertThat(api.processes("db")).hasSize(1);
        MoreFiles.deleteDirectoryContents(b.dir().instances());
        b.start();
        eventually(() -> assertThat(api.drover("groups describe db").ok()).contains("Its data directory is gone"));
        assertThat(api.processes("db")).hasSize(1);
        api.drover("groups recreate-instances db db-1").ok();
        api.awaitStable("db", 2);
        assertThat(api.drover("groups logs db db-1").ok()).contains("starts: 1");
    }

    @Test
    void dataThatWasGivenUpIsSetAsideAndNoInstanceChoosesBetweenTwoCopies() throws Exception {
        start(NEVER);
        api.group(
                "db",
                Api.shell("echo $DROVER_ZONE >>history; echo history: $(cat history); exec sleep 600"),
                "region: 'lab' stateful_policy { disks { device_name: 'data' } }");
        api.drover("groups create-instances db db-0").ok();
        api.awaitStable("db", 1);
        a.die();
        eventually(() -> api.drover("zones forget lab-a").ok());
        api.awaitStable("db", 1);
        a.start();
        Path kept = a.dir().instances().resolve("kept");
        eventually(() -> assertThat(kept).isDirectoryContaining("glob:**/default.lab.db.db-0.*Z"));
        b.die();
        eventually(() -> assertThat(api.drover("zones forget lab-b").ok()).contains("with no data: db-0"));
        api.awaitStable("db", 1);
        assertThat(api.drover("groups logs db db-0").ok().strip()).endsWith("history: lab-a");

        api.drover("groups delete-instances db db-0").ok();
        api.awaitStable("db", 0);
        Path rival = Files.createDirectories(b.dir().instances().resolve("kept/default.lab.db.db-1"));
        Files.writeString(
                Files.createDirectories(kept.resolve("default.lab.db.db-1")).resolve("history"), "newer\n");
        a.kill();
        a.start();
        b.start();
        eventually(() -> assertThat(api.drover("zones list").ok()).doesNotContain("FORGOTTEN", "UNREACHABLE"));
        api.drover("groups create-instances db db-1").ok();
        eventually(() -> assertThat(api.drover("explain db").ok()).contains("default.lab.db.db-1", "lab-a and lab-b"));
        assertThat(api.processes("db")).isEmpty();
        Files.move(rival, rival.resolveSibling("older"));
        b.kill();
        b.start();
        api.awaitStable("db", 1);
        assertThat(api.drover("groups logs db db-1").ok()).contains("history: newer");
    }

    @Test
    void aDrainEmptiesAMachineAndAStopSignalIsSentOnceAcrossRestarts() throws Exception {
        start(NEVER);
        String counting =
                "trap 'echo \"got TERM\"' TERM; (trap 'echo \"child got TERM\"' TERM; while :; do sleep 0.1; done) & while :; do sleep 0.1; done";
        api.group("slow", Api.shell(counting), "region: 'lab' target_size: 2 drain_policy { stop_grace_sec: 20 }");
        api.awaitStable("slow", 2);
        Path log = Iterables.getOnlyElement(Sandbox.instanceFolders(b.dir())).resolve("output.log");
        Path copy = Files.createLink(sandbox.home.resolve("output"), log);

        assertThat(api.drover("zones drain lab-b").ok()).contains("is draining");

        eventually(() -> assertThat(copy).content().contains("got TERM"));
        assertThat(api.processes("slow").values()).containsExactlyInAnyOrder("lab-a", "lab-a", "lab-b");
        b.kill();
        b.start();
        eventually(() -> assertThat(api.drover("zones list").ok()).doesNotContain("UNREACHABLE"));
        Path progress = sandbox.home.resolve("progress");
        Process waiting = sandbox.start(progress, Sandbox.droverCommand("zones", "drain", "lab-b", "--wait"));
        eventually(() -> assertThat(progress).content().contains("Waiting"));
        sandbox.killServer();
        sandbox.startServer(grpcPort);
        assertThat(waiting.waitFor()).as(Files.readString(progress)).isZero();
        assertThat(progress).content().contains("is drained");
        assertThat(api.processes("slow").values()).containsExactly("lab-a", "lab-a");
        assertThat(copy).content().containsOnlyOnce("Z got TERM");

        api.drover("zones undrain lab-b").ok();
        eventually(() -> assertThat(api.processes("slow").values()).contains("lab-b"));
    }

    @Test
    void aZoneOnAnAgentBelongsToOneStoreUntilItIsReleased() throws Exception {
        start(NEVER);
        api.group("web", SLEEP, "zone: 'lab-a' target_size: 1");
        api.awaitStable("web", 1);
        api.call(server -> {
            server.resources(Zone.getDefaultInstance()).delete("zones/lab-b");
            return server;
        });
        eventually(() -> assertThat(b.dir().zoneOwners()).isEmptyDirectory());
        sandbox.killServer();
        a.kill();
        a.start();

        sandbox.startServer("--data-dir=other");
        Api other = new Api(sandbox, new DataDir(sandbox.home.resolve("other")));
        other.zone(a.settings(NEVER));
        other.zone(b.settings(NEVER));
        eventually(() -> assertThat(other.drover("zones list").ok())
                .containsPattern("lab-a .* belongs to another store .*drover agent release lab-a")
                .containsPattern("lab-b .* UP"));

        sandbox.drover("agent", "release", "lab-a", "--data-dir=lab-a").ok();
        eventually(() -> assertThat(other.drover("zones list").ok())
                .containsPattern("lab-a .* UP .* Unknown to the store: web-"));
        other.drover("groups stop-unknown web").ok();
        eventually(() -> assertThat(api.processes("web")).isEmpty());
    }
}
