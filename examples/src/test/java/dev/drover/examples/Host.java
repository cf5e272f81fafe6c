package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import dev.drover.client.DataDir;
import dev.drover.drivers.process.Access;
import dev.drover.v1.Zone;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Assumptions;

/** The ways in which a machine can run processes. Each is started carelessly, as from someone's shell. */
enum Host {
    ROOT_SERVER,
    USERS_SERVER,
    AGENT;

    private static final String CARELESS =
            "trap '' HUP INT QUIT PIPE USR1; umask 0; exec 7</dev/null; export LEAK=1 PATH=/leak:$PATH; exec \"$@\"";

    /** An ordinary user whom no other test uses, since a limit on processes counts all of a user's. */
    private static final AtomicInteger USER_IDS =
            new AtomicInteger(200_000 + ThreadLocalRandom.current().nextInt(100_000));

    /** @param process the one that runs the instances, whose data directory is {@code dir} */
    record Running(Api api, String zone, DataDir dir, Process process, List<String> command) {
        Running restart() throws IOException {
            process.destroyForcibly().onExit().join();
            return new Running(api, zone, dir, api.sandbox().startUntil("is ready", command), command);
        }

        /** With a template of the same name. */
        void group(String name, String properties, int size) {
            api.group(name, properties, "zone: '" + zone + "' target_size: " + size);
        }
    }

    static void assumeRoot() {
        Assumptions.assumeTrue(new UnixSystem().getUid() == 0, "It needs root");
    }

    /** @param before a command that runs the server or the agent, such as {@code prlimit} */
    Running start(Sandbox sandbox, String... before) throws IOException {
        DataDir dir = new DataDir(Files.createDirectories(sandbox.home.resolve("host")));
        Files.setPosixFilePermissions(dir.root(), PosixFilePermissions.fromString("rwx--x--x"));
        List<String> command = new ArrayList<>(List.of(before));
        if (this == ROOT_SERVER) {
            assumeRoot();
        } else if (this == USERS_SERVER && new UnixSystem().getUid() == 0) {
            Assumptions.assumeTrue(Access.isOpenToAll(Programs.CHECKOUT), "Another user cannot reach this checkout");
            int uid = USER_IDS.incrementAndGet();
            Files.setAttribute(dir.root(), "unix:uid", uid);
            command.addAll(List.of("setpriv", "--reuid=" + uid, "--regid=" + uid, "--clear-groups"));
        }
        command.addAll(List.of("sh", "-c", CARELESS, "careless"));
        int port = Ports.free();
        command.addAll(
                this == AGENT
                        ? Sandbox.droverCommand("agent", "--data-dir=host", "--port=" + port)
                        : Sandbox.droverCommand("server", "--data-dir=host", "--grpc-port=" + port, "--http-port=0"));
        Process process = sandbox.startUntil("is ready", command);
        if (this != AGENT) {
            return new Running(new Api(sandbox, dir), "local-a", dir, process, command);
        }
        sandbox.startServer();
        Api api = new Api(sandbox);
        api.zone("name: 'lab' region: 'lab' driver: REMOTE remote { endpoint: '127.0.0.1:%d' token_file: '%s' }"
                .formatted(port, dir.tokenFile()));
        Api.eventually(() -> assertThat(api.call(server ->
                                server.resources(Zone.getDefaultInstance()).get("zones/lab"))
                        .hasRestrictions())
                .isTrue());
        return new Running(api, "lab", dir, process, command);
    }
}
