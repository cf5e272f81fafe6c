package dev.drover.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Lists;
import com.google.common.io.Resources;
import com.sun.security.auth.module.UnixSystem;
import dev.drover.client.Connection;
import dev.drover.control.ports.Authority;
import dev.drover.drivers.Contract;
import dev.drover.drivers.Reconnecting;
import dev.drover.drivers.SecretFiles;
import dev.drover.drivers.nomad.NomadLink;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.GetRequest;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.InstanceResources;
import dev.drover.v1.InstanceStatus;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.NomadSettings;
import dev.drover.v1.Version;
import dev.drover.v1.Zone;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Groups on a real Nomad cluster, with the store in PostgreSQL. One cluster serves the whole story, since it is slow to start. */
class NomadIT {
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final String USER = new UnixSystem().getUid() == 0 ? "nobody" : new UnixSystem().getUsername();

    @RegisterExtension
    @Order(1)
    final Sandbox sandbox = new Sandbox();

    @RegisterExtension
    @Order(2)
    final Nomad nomad = new Nomad(sandbox);

    @Test
    void groupsRunThereAndOutliveItsFailures() throws Exception {
        nomad.start();
        nomad.call(
                "POST",
                "jobs?namespace=fleet",
                Map.of(
                        "Job",
                        Map.of(
                                "ID",
                                "drover-of-another",
                                "TaskGroups",
                                List.of(Map.of(
                                        "Name",
                                        "g",
                                        "Tasks",
                                        List.of(Map.of(
                                                "Name",
                                                "t",
                                                "Driver",
                                                "raw_exec",
                                                "Config",
                                                Map.of("command", "sleep", "args", List.of("600")))))),
                                "Datacenters",
                                List.of("a"))));
        keepsTheContract();
        String database = "--database=" + new Postgres(sandbox).url;
        sandbox.startServer(database);
        Terraform terraform = new Terraform(sandbox, "terraform");
        terraform.configure(Terraform.example("web")
                        .replace(
                                "region = \"local\"",
                                "region = drover_zone.dc[\"a\"].region == drover_zone.dc[\"b\"].region ? drover_zone.dc[\"c\"].region : null")
                + zones());
        terraform
                .run(
                        "apply",
                        "-auto-approve",
                        "-var=jwebserver=" + Path.of(Sandbox.JAVA).resolveSibling("jwebserver"))
                .ok();

        List<ManagedInstance> web = sandbox.settled("web", 6);
        assertThat(web)
                .extracting(ManagedInstance::getZone)
                .containsExactlyInAnyOrder("dc-a", "dc-a", "dc-b", "dc-b", "dc-c", "dc-c");
        web.forEach(NomadIT::answers);
        aQuietZoneStaysReachableAndAStopSignalIsSentOnce(database);

        try (Connection server = sandbox.connect()) {
            passesTextSecretsAndFailuresOn(server);
            aBlockedPlacementIsAStockout(server);
        }

        nomad.kill("c");
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(sandbox.instances("web"))
                        .as(() -> sandbox.instances("web").toString())
                        .filteredOn(instance -> instance.getCurrentAction() == InstanceAction.Value.NONE)
                        .extracting(ManagedInstance::getZone)
                        .containsExactlyInAnyOrder("dc-a", "dc-a", "dc-a", "dc-b", "dc-b", "dc-b"));
        assertThat(sandbox.drover("zones", "list").ok()).containsPattern("dc-c .* DOWN .* No Nomad node is ready");

        web = sandbox.settled("web", 6);
        nomad.kill("server");
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(
                                sandbox.drover("groups", "describe", "web").ok())
                        .contains("'dc-a' cannot be reached", "does not answer"));
        assertThat(sandbox.instances("web"))
                .extracting(ManagedInstance::getId, ManagedInstance::getEndpoint)
                .isEqualTo(Lists.transform(web, instance -> tuple(instance.getId(), instance.getEndpoint())));
        assertThat(sandbox.instances("web"))
                .anyMatch(instance -> instance.getInstanceStatus() == InstanceStatus.Value.UNKNOWN);
        nomad.startServer();
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(
                                sandbox.drover("groups", "describe", "web").ok())
                        .doesNotContain("cannot be reached"));
        assertThat(sandbox.instances("web")).isEqualTo(web);
        web.forEach(NomadIT::answers);

        terraform.destroy();
        assertThat(nomad.call("GET", "jobs?namespace=fleet", "")
                        .getAsJsonArray()
                        .asList())
                .filteredOn(job -> !job.getAsJsonObject().get("Stop").getAsBoolean())
                .extracting(job -> job.getAsJsonObject().get("ID").getAsString())
                .containsExactly("drover-of-another");
        assertThat(nomad.call("GET", "vars?namespace=fleet", "").getAsJsonArray())
                .isEmpty();
    }

    private String zones() {
        NomadSettings settings = nomad.settings("");
        return """
                resource "drover_zone" "dc" {
                  provider = drover.zones
                  for_each = toset(["a", "b", "c"])
                  name     = "dc-${each.key}"
                  region   = "dc"
                  driver   = "NOMAD"
                  run_as   = "%s"
                  nomad {
                    address       = "%s"
                    datacenter    = each.key
                    namespace     = "fleet"
                    token_file    = "%s"
                    ca_file       = "%s"
                    identity_file = "%s"
                  }
                }
                provider "drover" { alias = "zones" }
                """.formatted(
                USER, settings.getAddress(), settings.getTokenFile(), settings.getCaFile(), settings.getIdentityFile());
    }

    /** The grace outlasts Nomad's heartbeat, and a restart of the server. */
    private void aQuietZoneStaysReachableAndAStopSignalIsSentOnce(String database) throws Exception {
        Api api = new Api(sandbox);
        Path signals = Files.setPosixFilePermissions(
                Files.createFile(sandbox.home.resolve("signals")), PosixFilePermissions.fromString("rw-rw-rw-"));
        api.group(
                "slow",
                Api.shell("exec >>'" + signals
                        + "'; trap 'echo TERM' TERM; trap 'echo CONT' CONT; while :; do sleep 0.1; done"),
                "zone: 'dc-a' target_size: 1 drain_policy { stop_grace_sec: 45 }");
        api.awaitStable("slow", 1);
        api.drover("groups resize slow 0").ok();
        Api.eventually(() -> assertThat(signals).content().contains("TERM"));
        Thread.sleep(Duration.ofSeconds(2));
        sandbox.killServer();
        sandbox.startServer(database);
        api.awaitStable("slow", 0);
        assertThat(Files.readAllLines(signals)).containsExactly("TERM");
        List<Zone> zones =
                api.call(server -> server.resources(Zone.getDefaultInstance()).list("", ""));
        assertThat(zones).allMatch(zone -> zone.getContactChangedAt().isEmpty());
        api.drover("groups delete slow").ok();
    }

    private void keepsTheContract() throws Exception {
        Zone zone = Zone.newBuilder()
                .setName("z")
                .setRunAs(USER)
                .setNomad(nomad.settings("a"))
                .build();
        Authority authority = new Authority("contract", 0, () -> true, _ -> "");
        List<Callable<Void>> checks = Contract.CLAUSES.values().stream()
                .<Callable<Void>>map(clause -> () -> {
                    try (Contract contract = new Contract(
                            context -> new Reconnecting(
                                    context,
                                    _ -> new NomadLink(
                                            zone, context, authority, _ -> Map.of(), new SecretFiles(sandbox.home))),
                            zone,
                            InstanceProperties.newBuilder()
                                    .addCommand("sleep")
                                    .addCommand("600")
                                    .build(),
                            PATIENCE)) {
                        clause.check(contract);
                        return null;
                    }
                })
                .toList();
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<Void> check : threads.invokeAll(checks)) {
                check.get();
            }
        }
    }

    private static void answers(ManagedInstance instance) {
        URI page = URI.create("http://" + instance.getEndpoint().getHost() + ":"
                + instance.getEndpoint().getPort() + "/");
        await().atMost(PATIENCE)
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(Resources.toString(page.toURL(), UTF_8))
                        .contains("Hello from " + instance.getName() + " in " + instance.getZone()));
    }

    private static String group(Connection server, String name, InstanceProperties.Builder properties) {
        server.resources(InstanceTemplate.getDefaultInstance())
                .create(InstanceTemplate.newBuilder()
                        .setName(name)
                        .setProperties(properties)
                        .build());
        return server.resources(InstanceGroupManager.getDefaultInstance())
                .create(InstanceGroupManager.newBuilder()
                        .setName(name)
                        .setZone("dc-a")
                        .setTargetSize(1)
                        .addVersions(Version.newBuilder().setInstanceTemplate(name))
                        .build())
                .getPath();
    }

    private void passesTextSecretsAndFailuresOn(Connection server) throws Exception {
        String text = "${PORT} $${x} %{if} ${node.datacenter} {{ y }} \"<é>\" \\n #";
        Files.writeString(
                Files.createDirectories(sandbox.dataDir(false).root().resolve("secrets/dc-a"))
                        .resolve("key"),
                "hunter2\n");
        String group = group(
                server,
                "probe",
                InstanceProperties.newBuilder()
                        .addAllCommand(List.of(
                                "sh",
                                "-c",
                                "printf '%s\\n' \"arg $0\" \"env $TEXT\" \"key $KEY ${#KEY}\" \"user $(id -un)\" \"api $DROVER_URL\"; cat \"$DROVER_METADATA\"; while :; do sleep 0.01; done",
                                text))
                        .putEnv("TEXT", text)
                        .putSecretEnv("KEY", "key")
                        .putMetadata("note", "{{ y }}"));
        Autoscaler.Builder autoscaler =
                Autoscaler.newBuilder().setName("probe").setZone("dc-a").setTarget("probe");
        autoscaler
                .getAutoscalingPolicyBuilder()
                .setMinNumReplicas(1)
                .setMaxNumReplicas(1)
                .setCoolDownPeriodSec(15)
                .getCpuUtilizationBuilder()
                .setUtilizationTarget(0.5);
        server.resources(autoscaler.build()).create(autoscaler.build());
        sandbox.settled("probe", 1);

        Files.writeString(sandbox.dataDir(false).root().resolve("secrets/dc-a/key"), "rotated\n");

        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(
                                sandbox.drover("groups", "logs", "probe").ok())
                        .contains(
                                "arg " + text,
                                "env " + text,
                                "key (secret) 7",
                                "user " + USER,
                                "api " + server.info().getUrl(),
                                "\"note\":\"{{ y }}\""));
        assertThat(nomad.call("GET", "jobs?namespace=fleet", "")
                        .getAsJsonArray()
                        .asList())
                .allSatisfy(job -> assertThat(nomad.call(
                                        "GET",
                                        "job/" + job.getAsJsonObject().get("ID").getAsString() + "?namespace=fleet",
                                        "")
                                .toString())
                        .doesNotContain("hunter2"));
        Api api = new Api(sandbox);
        assertThatThrownBy(() -> api.group("capped", "command: 'true' resources { cpu_cores: 0.5 }", "zone: 'dc-a'"))
                .hasMessageContaining("cannot honour resources.cpu_cores");
        if (new UnixSystem().getUid() == 0) {
            api.group("greedy", Api.GREEDY, "zone: 'dc-a' target_size: 1");
            api.awaitError("greedy", "OUT_OF_MEMORY");
            api.delete("greedy");
        }

        String failing = group(
                server,
                "failing",
                InstanceProperties.newBuilder().addAllCommand(List.of("sh", "-c", "echo oops >&2; exit 3")));
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(
                                sandbox.drover("groups", "errors", "failing").ok())
                        .contains("Exit Code: 3", "oops"));
        server.resources(InstanceGroupManager.getDefaultInstance()).delete(failing);
        await().atMost(PATIENCE)
                .until(() -> server.scaling()
                                .explain(GetRequest.newBuilder().setPath(group).build())
                                .getAutoscaler()
                                .getRecommendation()
                                .getVotes(0)
                                .getValue()
                        > 0);
        server.resources(InstanceGroupManager.getDefaultInstance()).delete(group);
    }

    /** The zone has room for it, but no node has the Docker driver. */
    private void aBlockedPlacementIsAStockout(Connection server) throws Exception {
        String blocked =
                group(server, "blocked", InstanceProperties.newBuilder().setContainerImage("none"));
        String huge = group(
                server,
                "huge",
                InstanceProperties.newBuilder()
                        .addCommand("true")
                        .setResources(InstanceResources.newBuilder().setMemoryMb(40_000)));
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(
                                sandbox.drover("groups", "errors", "blocked").ok())
                        .contains("ZONE_RESOURCE_POOL_EXHAUSTED", "missing drivers"));
        assertThat(sandbox.drover("groups", "errors", "huge").ok()).contains("does not have enough resources");
        List.of(blocked, huge).forEach(server.resources(InstanceGroupManager.getDefaultInstance())::delete);
    }
}
