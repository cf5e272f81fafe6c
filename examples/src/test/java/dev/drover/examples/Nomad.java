package dev.drover.examples;

import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.drover.client.Tls;
import dev.drover.v1.NomadSettings;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A real Nomad server and three clients, as the datacenters a, b and c, with mutual TLS, ACLs and a namespace. */
final class Nomad implements AfterEachCallback {
    private static final String POLICY = """
            namespace "fleet" {
              capabilities = ["list-jobs", "read-job", "submit-job", "read-logs", "alloc-lifecycle"]
              variables {
                path "nomad/jobs/drover-*" { capabilities = ["read", "write", "destroy"] }
              }
            }
            node { policy = "read" }
            """;

    final Map<String, Process> agents = new HashMap<>();
    private final Sandbox sandbox;
    private final int port = Ports.free();

    /** Nomad's sockets lie below it, and their paths must be short. */
    private Path folder;

    private String management = "";

    Nomad(Sandbox sandbox) {
        this.sandbox = sandbox;
    }

    void start() throws Exception {
        var _ = Programs.local("nomad");
        folder = Files.setPosixFilePermissions(
                Files.createTempDirectory("nomad"), PosixFilePermissions.fromString("rwx--x--x"));
        Path certificate = Certificates.write(folder, "tls");
        Files.writeString(
                folder.resolve("identity.pem"),
                Files.readString(certificate) + Files.readString(Path.of(Certificates.key(certificate))));
        Files.writeString(folder.resolve("common.hcl"), """
                acl { enabled = true }
                tls {
                  http = true
                  verify_https_client = true
                  ca_file = "%1$s"
                  cert_file = "%1$s"
                  key_file = "%2$s"
                }
                """.formatted(certificate, Certificates.key(certificate)));
        startServer();
        management = await().atMost(Duration.ofSeconds(60))
                .ignoreExceptions()
                .until(() -> call("POST", "acl/bootstrap", Map.of()), _ -> true)
                .getAsJsonObject()
                .get("SecretID")
                .getAsString();
        // A client that comes before the keys do waits long to try again.
        await().ignoreExceptions()
                .until(() -> !call("GET", "operator/keyring/keys", "")
                        .getAsJsonArray()
                        .isEmpty());
        for (String datacenter : List.of("a", "b", "c")) {
            agents.put(
                    datacenter,
                    sandbox.start(
                            sandbox.home.resolve(datacenter + ".log"),
                            Programs.local("nomad", folder.resolve(datacenter), Ports.free(), port, datacenter)));
        }
        call("POST", "namespace/fleet", Map.of("Name", "fleet"));
        call("POST", "acl/policy/drover", Map.of("Name", "drover", "Rules", POLICY));
        Files.writeString(
                folder.resolve("token"),
                call("POST", "acl/token", Map.of("Type", "client", "Policies", List.of("drover")))
                        .getAsJsonObject()
                        .get("SecretID")
                        .getAsString());
        await().atMost(Duration.ofSeconds(60))
                .until(() -> call("GET", "nodes", "").getAsJsonArray().asList().stream()
                                .filter(node -> node.getAsJsonObject()
                                        .get("Status")
                                        .getAsString()
                                        .equals("ready"))
                                .count()
                        == 3);
    }

    void startServer() throws IOException {
        agents.put(
                "server",
                sandbox.start(
                        sandbox.home.resolve("nomad.log"), Programs.local("nomad", folder.resolve("server"), port)));
    }

    NomadSettings settings(String datacenter) {
        return NomadSettings.newBuilder()
                .setAddress("https://localhost:" + port)
                .setDatacenter(datacenter)
                .setNodePool("default")
                .setNamespace("fleet")
                .setTaskDriver("raw_exec")
                .setTokenFile(folder + "/token")
                .setCaFile(folder + "/tls.pem")
                .setIdentityFile(folder + "/identity.pem")
                .build();
    }

    @CanIgnoreReturnValue
    JsonElement call(String method, String path, Object body) throws IOException, InterruptedException {
        try (HttpClient client = HttpClient.newBuilder()
                .sslContext(Tls.context(folder + "/identity.pem", folder + "/identity.pem", folder + "/tls.pem"))
                .build()) {
            HttpResponse<String> reply = client.send(
                    HttpRequest.newBuilder(URI.create("https://localhost:" + port + "/v1/" + path))
                            .header("X-Nomad-Token", management)
                            .method(
                                    method,
                                    HttpRequest.BodyPublishers.ofString(
                                            method.equals("GET") ? "" : new Gson().toJson(body)))
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
            if (reply.statusCode() != 200) {
                throw new IOException(reply.body());
            }
            return JsonParser.parseString(reply.body());
        }
    }

    /** As when its machine is switched off. */
    void kill(String agent) {
        List<ProcessHandle> all = Stream.concat(
                        Stream.of(agents.get(agent).toHandle()),
                        agents.get(agent).descendants())
                .toList();
        all.forEach(ProcessHandle::destroyForcibly);
        agents.get(agent).onExit().join();
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        agents.keySet().forEach(this::kill);
        if (folder != null) {
            // As root, Nomad mounts each task's secrets folder.
            for (String mount : Files.readAllLines(Path.of("/proc/self/mounts"))) {
                if (mount.contains(" " + folder + "/")) {
                    sandbox.run(List.of("umount", Iterables.get(Splitter.on(' ').split(mount), 1)))
                            .ok();
                }
            }
            MoreFiles.deleteRecursively(folder);
        }
    }
}
