package dev.drover.chaos;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A network namespace on the run's bridge, with one program that it can start again. */
final class Machine {
    static final String HUB = "10.77.0.1";
    private static final String BRIDGE = "lan";

    final String name;
    final String address;
    private final Path log;
    private final long keeper;
    private List<String> command = List.of();
    private String ready = "";
    private @Nullable Process program;
    private volatile boolean cutOff;

    /** Makes the bridge, on which this process is {@link #HUB}. */
    static void layBridge() throws IOException, InterruptedException {
        shell(
                "ip link set lo up && ip link add %1$s type bridge && ip address add %2$s/24 dev %1$s && ip link set %1$s up"
                        .formatted(BRIDGE, HUB));
    }

    Machine(String name, int number, Path folder) throws IOException, InterruptedException {
        this.name = name;
        address = "10.77.0." + number;
        log = folder.resolve(name + ".log");
        Process holder = new ProcessBuilder("unshare", "--net", "sh", "-c", "echo; exec sleep infinity").start();
        var _ = holder.inputReader().readLine();
        keeper = holder.pid();
        shell("""
                ip link add to-%1$s type veth peer name eth0 netns %2$d && ip link set to-%1$s master %3$s up &&
                nsenter --net -t %2$d sh -c 'ip link set lo up && ip address add %4$s/24 dev eth0 && ip link set eth0 up'
                """.formatted(name, keeper, BRIDGE, address));
    }

    static void shell(String script) throws IOException, InterruptedException {
        Process shell =
                new ProcessBuilder("sh", "-c", script).redirectErrorStream(true).start();
        String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
        checkState(shell.waitFor() == 0, "%s: %s", script, output);
    }

    /** @param readyText what the program prints when it serves */
    void run(String readyText, List<String> words) throws IOException, InterruptedException {
        ready = readyText;
        command = Stream.concat(Stream.of("nsenter", "--net", "-t", Long.toString(keeper)), words.stream())
                .toList();
        start();
    }

    void start() throws IOException, InterruptedException {
        int before = Files.exists(log) ? Files.readString(log).length() : 0;
        Process started = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
        program = started;
        while (Files.readString(log).indexOf(ready, before) < 0) {
            checkState(started.isAlive(), "%s did not start: see %s", name, log);
            Thread.sleep(20);
        }
    }

    /** Sends its program a signal that ends it, and waits for that. */
    void end(String signal) throws IOException, InterruptedException {
        Process running = requireNonNull(program);
        shell("kill -" + signal + " " + running.pid());
        running.waitFor();
    }

    /** To every process on the machine. One may end meanwhile. */
    void signalAll(String signal) throws IOException, InterruptedException {
        shell("kill -" + signal + processes().stream().map(pid -> " " + pid).collect(joining())
                + " 2>/dev/null || true");
    }

    /** Its packets are dropped in silence, as behind a failed switch. */
    void setCutOff(boolean cut) throws IOException, InterruptedException {
        shell("ip link set to-" + name + (cut ? " nomaster" : " master " + BRIDGE));
        cutOff = cut;
    }

    boolean isCutOff() {
        return cutOff;
    }

    /** By the kernel's word. */
    List<Long> processes() {
        Optional<Path> own = namespace(keeper);
        return ProcessHandle.allProcesses()
                .map(ProcessHandle::pid)
                .filter(pid -> pid != keeper && namespace(pid).equals(own))
                .toList();
    }

    private static Optional<Path> namespace(long pid) {
        try {
            return Optional.of(Files.readSymbolicLink(Path.of("/proc/" + pid + "/ns/net")));
        } catch (IOException _) {
            return Optional.empty();
        }
    }
}
