package dev.drover.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Iterables;
import dev.drover.client.Connection;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.InstanceResources;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.NomadSettings;
import dev.drover.v1.ResizeRequest;
import dev.drover.v1.Version;
import dev.drover.v1.Zone;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** 0 to 100 running processes: on the process driver, on Nomad as one job, and on Nomad through Drover. */
final class ProcessBench {
    private static final int SIZE = 100;
    private static final int WARM_UPS = 1;
    private static final int RUNS = 5;
    private static final String NOMAD = "http://127.0.0.1:4646";

    /** Each task has what Drover's would. */
    private static final String JOB = """
            {"Job": {"ID": "%s", "Type": "batch", "Datacenters": ["a"], "TaskGroups": [{"Name": "g", "Count": %d,
              "EphemeralDisk": {"SizeMB": 20}, "Networks": [{"DynamicPorts": [{"Label": "port"}]}],
              "Tasks": [{"Name": "t", "Driver": "raw_exec", "User": "%s", "Config": {"command": "sleep", "args": ["600"]},
                "LogConfig": {"MaxFiles": 2, "MaxFileSizeMB": 4}}]}]}}""";

    private static final String USER = System.getProperty("user.name");

    private final HttpClient http = HttpClient.newHttpClient();

    private ProcessBench() {}

    static void run(Workbench bench) throws Exception {
        ProcessBench processes = new ProcessBench();
        try (Connection server = bench.server()) {
            bench.startUntil("Nomad agent started", Workbench.local("nomad", bench.home + "/server", "4646"));
            Bench.await(
                    () -> processes.nomad("GET", "operator/keyring/keys", "").contains("KeyID"));
            bench.startUntil("Nomad agent started", Workbench.local("nomad", bench.home + "/a", "4656", "4646", "a"));
            Bench.await(() -> processes.nomad("GET", "nodes", "").contains("\"ready\""));
            processes.compare(server);
        } finally {
            // As root, Nomad mounts each task's secrets folder.
            bench.run(
                    "sh",
                    "-c",
                    "grep -F \" $0/\" /proc/self/mounts | cut -d' ' -f2 | xargs -r umount -l",
                    bench.home.toString());
        }
    }

    private String nomad(String verb, String path, String body) throws IOException, InterruptedException {
        return http.send(
                        HttpRequest.newBuilder(URI.create(NOMAD + "/v1/" + path))
                                .method(verb, HttpRequest.BodyPublishers.ofString(body))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .body();
    }

    private void compare(Connection server) throws Exception {
        server.resources(Zone.getDefaultInstance())
                .create(Zone.newBuilder()
                        .setName("nomad")
                        .setRegion("nomad")
                        .setRunAs(USER)
                        .setDriver(Zone.Driver.NOMAD)
                        .setNomad(NomadSettings.newBuilder().setAddress(NOMAD))
                        .build());
        server.resources(InstanceTemplate.getDefaultInstance())
                .create(InstanceTemplate.newBuilder()
                        .setName("t")
                        .setProperties(InstanceProperties.newBuilder()
                                .addCommand("sleep")
                                .addCommand("600")
                                // Nomad's own default.
                                .setResources(InstanceResources.newBuilder().setMemoryMb(300)))
                        .build());
        List<String> groups = Stream.of("local-a", "nomad")
                .map(zone -> server.resources(InstanceGroupManager.getDefaultInstance())
                        .create(InstanceGroupManager.newBuilder()
                                .setName("g")
                                .setZone(zone)
                                .addVersions(Version.newBuilder().setInstanceTemplate("t"))
                                .build())
                        .getPath())
                .toList();
        List<List<Double>> times = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (int run = 0; run < WARM_UPS + RUNS; run++) {
            for (int i = 0; i < groups.size(); i++) {
                String group = groups.get(i);
                times.get(i).add(Bench.seconds(() -> resize(server, group, SIZE)));
                resize(server, group, 0);
                clearNomad();
            }
            String job = "own-" + run;
            times.getLast().add(Bench.seconds(() -> {
                checkState(nomad("PUT", "jobs", JOB.formatted(job, SIZE, USER)).contains("EvalID"));
                Bench.await(() -> nomad("GET", "job/" + job + "/summary", "").contains("\"Running\":" + SIZE));
            }));
            var _ = nomad("DELETE", "job/" + job, "");
            Bench.await(() -> nomad("GET", "job/" + job + "/summary", "").contains("\"Running\":0"));
            clearNomad();
        }
        List<Double> medians = times.stream()
                .map(each -> Bench.median(each.subList(WARM_UPS, each.size())))
                .toList();
        System.out.printf(
                "Nomad alone %.2f s; the process driver %.2f s, ratio %.2f; the Nomad driver %.2f s, ratio %.2f%n",
                medians.get(2),
                medians.get(0),
                medians.get(0) / medians.get(2),
                medians.get(1),
                medians.get(1) / medians.get(2));
    }

    /** So that no run pays for clearing up after the last. */
    private void clearNomad() throws IOException, InterruptedException {
        var _ = nomad("PUT", "system/gc", "");
        Thread.sleep(Duration.ofSeconds(2));
    }

    private static void resize(Connection server, String path, int size) throws Exception {
        var _ = server.instances()
                .resize(ResizeRequest.newBuilder().setPath(path).setSize(size).build());
        Bench.await(() -> {
            GroupStatus status = server.resources(InstanceGroupManager.getDefaultInstance())
                    .get(path)
                    .getStatus();
            return size == 0
                    ? status.getIsStable()
                    : Iterables.getOnlyElement(status.getZonesMap().values()).getRunning() == size;
        });
    }
}
