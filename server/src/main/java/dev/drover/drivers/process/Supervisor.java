package dev.drover.drivers.process;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.drover.control.ports.Driver;
import dev.drover.resources.InstanceVariables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A run's live supervisor. Its arguments and variables describe the run, even if the run's files are gone. */
record Supervisor(long pid, RunFiles files) {
    /** The run's identity. A supervisor that 0.1.0 started has none of these three variables. */
    static final String IDENTITY = "DROVER_IDENTITY";

    static final String CGROUP = "DROVER_CGROUP";
    /** The names of the variables that hold secrets. */
    static final String SECRETS = "DROVER_SECRETS";
    /** Goes before the name of each of the template's variables. */
    static final String SET = "DROVER_SET_";

    private static final Pattern MARK = Pattern.compile("([\\w-]+\\.\\d+)\\.(run-\\d+)");

    static List<Supervisor> all(Path root, ProcessTable table) throws IOException {
        List<Supervisor> all = new ArrayList<>();
        for (ProcessTable.Entry leader : table.leaders()) {
            of(root, leader.pid()).ifPresent(all::add);
        }
        return all;
    }

    /** Empty unless the process supervises a run under this root. */
    static Optional<Supervisor> of(Path root, long pid) throws IOException {
        List<String> arguments = Proc.arguments(pid);
        Matcher mark = MARK.matcher(Iterables.get(arguments, 3, ""));
        if (!mark.matches() || !Proc.isOwn(pid)) {
            return Optional.empty();
        }
        RunFiles files = new RunFiles(root.resolve(mark.group(1)).resolve(mark.group(2)));
        // An earlier server may have reached the same folder by another path.
        boolean isHere = Iterables.get(arguments, 4, "").equals(files.run().toString())
                || (Files.isDirectory(files.run()) && files.number("supervisor").orElse(0) == pid);
        return isHere ? Optional.of(new Supervisor(pid, files)) : Optional.empty();
    }

    Optional<Driver.Run> identity() throws IOException {
        String own = Proc.variables(pid).get(IDENTITY);
        return own == null ? files.identity() : RunFiles.parse(own);
    }

    /** Its standard output, which is also that of the command. */
    Path output() {
        return Proc.path(pid, "fd/1");
    }

    /** 0.1.0 gave a run the log file itself, and not a pipe. */
    boolean writesToPipe() throws IOException {
        return Proc.variables(pid).containsKey(IDENTITY);
    }

    /** The values that the run was given, whatever their files hold by now. */
    List<String> secrets() throws IOException {
        Map<String, String> variables = Proc.variables(pid);
        String names = variables.containsKey(SECRETS)
                ? variables.get(SECRETS)
                : files.text("secrets").orElse("");
        return Stream.concat(
                        Splitter.on(' ').splitToStream(names).map(name -> SET + name),
                        Stream.of(InstanceVariables.TOKEN))
                .map(name -> variables.getOrDefault(name, ""))
                .toList();
    }

    /** Writes the run's files again after someone has deleted them. */
    void restoreFiles(ProcessTable table) throws IOException {
        Map<String, String> variables = Proc.variables(pid);
        files.createFolders();
        for (Map.Entry<String, String> file : Map.of(
                        "identity", IDENTITY, "cgroup", CGROUP, "port", InstanceVariables.PORT)
                .entrySet()) {
            String text = variables.getOrDefault(file.getValue(), "");
            if (!text.isEmpty()) {
                files.write(file.getKey(), text);
            }
        }
        for (ProcessTable.Entry command : table.childrenOf(pid)) {
            files.write("started", command.pid());
        }
        files.write("supervisor", pid);
    }
}
