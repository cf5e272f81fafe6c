package dev.drover.bench;

import com.google.common.io.MoreFiles;
import dev.drover.client.Connection;
import dev.drover.v1.GetRequest;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.Version;
import dev.drover.v1.Zone;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/** What an instance does with its own token, on a real server whose other groups are simulated. */
record SelfOperations(Timings timings, Workbench bench, Connection server) {
    void time(int groups) throws Exception {
        for (String letter : List.of("a", "b", "c")) {
            server.resources(Zone.getDefaultInstance())
                    .create(Zone.newBuilder()
                            .setName("us-central1-" + letter)
                            .setRegion("us-central1")
                            .setDriver(Zone.Driver.SIM)
                            .build());
        }
        var _ = LargeFleet.load(server, groups);
        List<String> tokens = startInstances();
        String own = "projects/default/zones/local-a/instanceGroupManagers/own";
        timings.time(
                "drover groups logs, of a real instance",
                3,
                _ -> bench.run(
                        "bin/drover",
                        "groups",
                        "logs",
                        own,
                        server.instancesOf(own).getFirst().getName()));
        Web web = new Web(server);
        timings.time("http GET /v1/self", run -> web.call(tokens.get(run), "GET", "/v1/self", ""));
        for (String path : List.of("metrics/x", "busy", "idle", "retire")) {
            timings.time(
                    "http POST /v1/self/" + path, run -> web.call(tokens.get(run), "POST", "/v1/self/" + path, "1"));
        }
        timings.time("drover stop --instances", 1, _ -> bench.run("bin/drover", "stop", "--instances"));
    }

    private List<String> startInstances() throws Exception {
        Path folder = Files.setPosixFilePermissions(
                Files.createDirectory(bench.home.resolve("tokens")), PosixFilePermissions.fromString("rwx-wx-wx"));
        InstanceTemplate.Builder template = InstanceTemplate.newBuilder().setName("own");
        template.getPropertiesBuilder()
                .addAllCommand(List.of(
                        "sh",
                        "-c",
                        "echo $DROVER_INSTANCE_TOKEN >$0/$DROVER_INSTANCE; exec sleep 600",
                        folder.toString()));
        server.resources(template.build()).create(template.build());
        InstanceGroupManager group = InstanceGroupManager.newBuilder()
                .setName("own")
                .setZone("local-a")
                .setTargetSize(Timings.RUNS)
                .addVersions(Version.newBuilder().setInstanceTemplate("own"))
                .build();
        var _ = server.instances()
                .waitUntilStable(GetRequest.newBuilder()
                        .setPath(server.resources(group).create(group).getPath())
                        .build());
        List<String> tokens = new ArrayList<>();
        for (Path file : MoreFiles.listFiles(folder)) {
            tokens.add(Files.readString(file).strip());
        }
        return tokens;
    }
}
