package dev.drover.drivers.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.sun.security.auth.module.UnixSystem;
import dev.drover.control.ports.Driver;
import dev.drover.drivers.Conventions;
import dev.drover.drivers.SecretFiles;
import dev.drover.resources.InstanceVariables;
import dev.drover.v1.Zone;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** Starts a run: a small shell supervisor in a session of its own, and under it the command, as the zone's user. */
final class Spawner {
    /**
     * Takes the run by creating a file, which only one can do, so two servers cannot both start it. It outlives the
     * command to record the exit status, which a server that is not its parent could not otherwise learn.
     */
    private static final String SUPERVISOR = """
            run=$1; shift; set -C; { echo $$ >"$run/supervisor"; } 2>/dev/null || exit 0; \
            trap : TERM INT HUP; "$@" 3>"$run/started"; echo $? >"$run/exit"\
            """;

    /**
     * Runs as the zone's user. The template's variables arrive under a prefix and get their names only here, because
     * one such as LD_PRELOAD must not reach the privileged steps, and a secret must not be in anyone's arguments.
     */
    private static final String ENTRY = """
            echo $$ >&3; exec 3>&-; [ -z "$1" ] || cd -- "$1" || exit 126; \
            for _drover in $2; do eval "export $_drover=\\"\\$DROVER_SET_$_drover\\"; unset DROVER_SET_$_drover"; done; \
            shift 2; exec "$@"\
            """;

    private final UnixSystem server = new UnixSystem();
    private final Map<String, String> groupIds = new ConcurrentHashMap<>();
    private final SecretFiles secrets;
    private final Ports ports;

    Spawner(SecretFiles secrets, Ports ports) {
        this.secrets = secrets;
        this.ports = ports;
    }

    static FileChannel openPrivate(Path file, StandardOpenOption mode) throws IOException {
        return FileChannel.open(
                file,
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE, mode),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    }

    Process spawn(Driver.Launch launch, RunFiles run, Map<String, String> credentials)
            throws IOException, InterruptedException {
        Optional<String> user = otherUser(launch.zone());
        List<String> command = new ArrayList<>(List.of(
                "setsid", "/bin/sh", "-c", SUPERVISOR, run.mark(), run.run().toString()));
        if (user.isPresent()) {
            command.addAll(
                    List.of("setpriv", "--reuid=" + user.get(), "--regid=" + groupId(user.get()), "--init-groups"));
        }
        Map<String, String> variables = new TreeMap<>(launch.properties().getEnvMap());
        variables.putAll(secrets.read(launch));
        command.addAll(List.of(
                "/bin/sh",
                "-c",
                ENTRY,
                "drover",
                launch.properties().getWorkingDir(),
                String.join(" ", variables.keySet())));
        command.addAll(launch.properties().getCommandList());

        prepareFiles(run, user);
        writeMetadata(launch, run);
        ProcessBuilder process = new ProcessBuilder(command)
                .directory(run.data().toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(ProcessBuilder.Redirect.appendTo(run.log().toFile()))
                .redirectErrorStream(true);
        Map<String, String> environment = process.environment();
        environment.keySet().retainAll(Set.of("PATH"));
        if (user.isPresent()) {
            // One closed folder would turn every "not found" into "permission denied".
            environment.computeIfPresent(
                    "PATH",
                    (_, path) -> Splitter.on(':')
                            .splitToStream(path)
                            .filter(folder -> Access.isOpenToAll(Path.of(folder)))
                            .collect(joining(":")));
        }
        environment.put("HOME", run.data().toString());
        environment.putAll(credentials);
        environment.putAll(Conventions.variables(launch));
        environment.put(InstanceVariables.METADATA, run.metadata().toString());
        environment.put(InstanceVariables.PORT, Integer.toString(ports.reserve(run)));
        environment.put(InstanceVariables.RUN, run.mark());
        variables.forEach((name, value) -> environment.put("DROVER_SET_" + name, value));
        return process.start();
    }

    /** Replaces the file whole, so that the instance never reads half of it. */
    void writeMetadata(Driver.Launch launch, RunFiles run) throws IOException {

        Path draft =
                Files.writeString(Files.createTempFile(run.run(), "metadata", ""), Conventions.metadataFile(launch));
        Files.setOwner(draft, Files.getOwner(run.data()));
        Files.move(draft, run.metadata(), StandardCopyOption.ATOMIC_MOVE);
    }

    /** The user to switch to, if the instance is not to run as the server does. */
    private Optional<String> otherUser(Zone zone) throws IOException {
        if (server.getUid() == 0) {
            return Optional.of(zone.hasRunAs() ? zone.getRunAs() : Conventions.DEFAULT_USER)
                    .filter(user -> !user.equals("root"));
        }
        if (zone.hasRunAs() && !zone.getRunAs().equals(server.getUsername())) {
            throw new IOException(
                    "the zone's run_as is '%s', but only a server that runs as root can switch users. Remove run_as"
                            .formatted(zone.getRunAs()));
        }
        return Optional.empty();
    }

    private String groupId(String user) throws IOException, InterruptedException {
        String known = groupIds.get(user);
        if (known != null) {
            return known;
        }
        Process id =
                new ProcessBuilder("id", "-g", user).redirectErrorStream(true).start();
        String output = new String(id.getInputStream().readAllBytes(), UTF_8).strip();
        if (id.waitFor() != 0) {
            throw new IOException("there is no user '" + user + "'. Create it, or change the zone's run_as");
        }
        groupIds.put(user, output);
        return output;
    }

    private static void prepareFiles(RunFiles run, Optional<String> user) throws IOException {
        // Others may pass through to the data directory, which then belongs to the instance's user alone.
        Files.setPosixFilePermissions(run.instance(), PosixFilePermissions.fromString("rwx--x--x"));
        Files.setPosixFilePermissions(
                Files.createDirectories(run.data()), PosixFilePermissions.fromString("rwx------"));
        openPrivate(run.log(), StandardOpenOption.APPEND).close();
        run.write("log-start", Files.size(run.log()));
        if (user.isPresent()) {
            UserPrincipal owner =
                    run.log().getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(user.get());
            Files.setOwner(run.data(), owner);
            // Lets the command reopen its output as /dev/stdout.
            Files.setOwner(run.log(), owner);
        }
    }
}
