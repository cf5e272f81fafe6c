package dev.drover.drivers.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.control.ports.Driver;
import dev.drover.drivers.Conventions;
import dev.drover.drivers.SecretFiles;
import dev.drover.resources.InstanceVariables;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Starts a run: a small shell supervisor in a session of its own, and under it the command, as the instance's user. */
final class Spawner {
    /**
     * Takes the run by creating a file, which only one can do, so two servers cannot both start it. It opens its output for
     * reading too, so that the command never gets SIGPIPE, and waits for word that the log keeper has that pipe. It stays
     * outside the cgroup and outlives the command, to record an exit status that a later server could not otherwise learn.
     */
    private static final String SUPERVISOR = """
            run=$1; shift; set -C; { echo $$ >"$run/supervisor"; } 2>/dev/null || exit 0; set +C; \
            trap : TERM INT HUP; exec 1<>/proc/self/fd/1 2>/dev/null; umask 022; \
            read -r go || { rm -f "$run/supervisor"; exit 0; }; \
            (exec 2>&1; [ -z "$DROVER_CGROUP" ] || echo 0 >"$DROVER_CGROUP/cgroup.procs" || exit 126; exec "$@") \
            </dev/null 3>"$run/started"; echo $? >"$run/exit"\
            """;

    /**
     * Runs as the instance's user. The template's variables arrive under a prefix and get their names only here, because
     * one such as LD_PRELOAD must not reach the privileged steps, and a secret must not be in anyone's arguments.
     */
    private static final String ENTRY = """
            echo $$ >&3 || exit 126; exec 3>&-; unset DROVER_IDENTITY DROVER_CGROUP DROVER_SECRETS; \
            [ -z "$1" ] || cd -- "$1" 2>/dev/null || { \
            printf 'drover: The working_dir %s does not exist, or is closed to this user. Change either.\\n' "$1"; exit 126; }; \
            for _drover in $2; do eval "export $_drover=\\"\\$DROVER_SET_$_drover\\"; unset DROVER_SET_$_drover"; done; \
            shift 2; exec "$@"\
            """;

    private final SecretFiles secrets;
    private final Ports ports;
    private final Accounts accounts;
    private final Cgroups cgroups;
    private final LogKeeperLink logs;

    Spawner(SecretFiles secrets, Ports ports, Accounts accounts, Cgroups cgroups, LogKeeperLink logs) {
        this.secrets = secrets;
        this.ports = ports;
        this.accounts = accounts;
        this.cgroups = cgroups;
        this.logs = logs;
    }

    /** Returns the supervisor, once the command has begun or the supervisor has ended. */
    Process spawn(Driver.Launch launch, RunFiles run, Map<String, String> credentials)
            throws IOException, InterruptedException {
        Map<String, String> variables = new TreeMap<>(launch.properties().getEnvMap());
        variables.putAll(secrets.read(launch));
        Optional<Accounts.Account> account = accounts.of(launch, run);
        prepareFiles(launch, run, account);
        Optional<Cgroup> cgroup = cgroups.create(run);
        if (cgroup.isPresent()) {
            cgroup.get().limit(launch.properties().getResources());
        }

        List<String> command = new ArrayList<>(
                List.of("/bin/sh", "-c", SUPERVISOR, run.mark(), run.run().toString()));
        if (cgroup.isEmpty()) {
            command.addAll(List.of("prlimit", "--locks=" + run.numericMark() + ":"));
        }
        account.ifPresent(other -> command.addAll(other.switchCommand()));
        command.addAll(List.of(
                "/bin/sh",
                "-c",
                ENTRY,
                "drover",
                launch.properties().getWorkingDir(),
                String.join(" ", variables.keySet())));
        command.addAll(launch.properties().getCommandList());

        ProcessBuilder builder =
                Utilities.detached(command).directory(run.data().toFile());
        Map<String, String> environment = builder.environment();
        String user = account.map(Accounts.Account::name).orElseGet(Accounts::ownName);
        environment.putAll(Map.of("HOME", run.data().toString(), "USER", user, "LOGNAME", user));
        environment.putAll(credentials);
        environment.putAll(Conventions.variables(launch));
        environment.put(InstanceVariables.METADATA, run.metadata().toString());
        environment.put(InstanceVariables.PORT, Integer.toString(ports.reserve(run)));
        environment.put(InstanceVariables.RUN, run.mark());
        environment.put(Supervisor.IDENTITY, RunFiles.describe(launch.run()));
        environment.put(
                Supervisor.CGROUP, cgroup.map(own -> own.folder().toString()).orElse(""));
        environment.put(Supervisor.SECRETS, secretNames(launch));
        variables.forEach((name, value) -> environment.put(Supervisor.SET + name, value));

        Process process = builder.start();
        release(process, run, account);
        return process;
    }

    static String secretNames(Driver.Launch launch) {
        return String.join(" ", launch.properties().getSecretEnvMap().keySet());
    }

    /** Lets the command begin. If a step fails, the supervisor reads the end of its input and starts nothing. */
    private void release(Process process, RunFiles run, Optional<Accounts.Account> account)
            throws IOException, InterruptedException {
        try (OutputStream word = process.getOutputStream();
                InputStream output = process.getInputStream()) {
            while (process.isAlive() && run.number("supervisor").orElse(0) != process.pid()) {
                Thread.sleep(1);
            }
            if (!process.isAlive()) {
                if (process.exitValue() != 0) {
                    throw new IOException(new String(output.readAllBytes(), UTF_8).strip());
                }
                return;
            }
            Supervisor supervisor = new Supervisor(process.pid(), run);
            if (account.isPresent()) {
                // Lets the command reopen its output as /dev/stdout.
                Files.setAttribute(
                        supervisor.output(), "unix:uid", account.get().uid());
            }
            logs.follow(supervisor.pid());
            word.write('\n');
        }
        while (process.isAlive() && run.number("started").isEmpty()) {
            Thread.sleep(1);
        }
    }

    /** Replaces the file whole, so that the instance never reads half of it. */
    void writeMetadata(Driver.Launch launch, RunFiles run) throws IOException {
        Path draft =
                Files.writeString(Files.createTempFile(run.run(), "metadata", ""), Conventions.metadataFile(launch));
        Files.setAttribute(draft, "unix:uid", Files.getAttribute(run.data(), "unix:uid"));
        Files.move(draft, run.metadata(), StandardCopyOption.ATOMIC_MOVE);
    }

    private void prepareFiles(Driver.Launch launch, RunFiles run, Optional<Accounts.Account> account)
            throws IOException, InterruptedException {
        Files.setPosixFilePermissions(Files.createDirectories(run.data()), RunFiles.PRIVATE);
        if (account.isPresent()) {
            account.get().takeOver(run.data());
        }
        run.write("log-start", run.log().toFile().length());
        writeMetadata(launch, run);
    }
}
