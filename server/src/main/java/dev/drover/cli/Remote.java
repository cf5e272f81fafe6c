package dev.drover.cli;

import com.google.protobuf.Empty;
import dev.drover.client.ClientException;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import dev.drover.resources.Paths;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.ServerInfo;
import io.grpc.StatusRuntimeException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options of a command that calls a server. */
final class Remote extends LocalServer {
    @Option(names = "--project", paramLabel = "PROJECT", description = "By default DROVER_PROJECT, or `default`.")
    private String project = "";

    private static String setting(String name) {
        return Terminal.get().setting(name);
    }

    String projectPath() {
        return "projects/" + project().orElse(Paths.DEFAULT_PROJECT);
    }

    /** Empty if none was given. */
    Optional<String> project() {
        return chosenProject().or(() -> Optional.of(setting("DROVER_PROJECT")).filter(name -> !name.isEmpty()));
    }

    /** The option alone, which wins over any variable. */
    Optional<String> chosenProject() {
        return Optional.of(project).filter(name -> !name.isEmpty());
    }

    void call(Consumer<Connection> work) {
        var _ = ask(candidates(), answeringNothing(work));
    }

    <T> T ask(Function<Connection, T> work) {
        return ask(candidates(), work);
    }

    void callEmulator(Consumer<Connection> work) {
        var _ = askEmulator(answeringNothing(work));
    }

    /** With no settings, a control is meant for the emulator, even while a real server runs too. */
    <T> T askEmulator(Function<Connection, T> work) {
        return ask(candidates().reversed(), work);
    }

    static void requireEmulator(ServerInfo server) {
        if (!server.getEmulated()) {
            throw new CommandFailure(
                    "This server runs real instances. Start an emulator with `drover server --emulate`, and add --emulate.");
        }
    }

    private static Function<Connection, Empty> answeringNothing(Consumer<Connection> work) {
        return server -> {
            work.accept(server);
            return Empty.getDefaultInstance();
        };
    }

    private <T> T ask(List<DataDir> local, Function<Connection, T> work) {
        String caFile = setting("DROVER_CA_FILE");
        Target target;
        try {
            target = isChosen()
                    ? Target.local(local)
                    : new Target(
                                    setting("DROVER_ENDPOINT"),
                                    setting("DROVER_TOKEN"),
                                    caFile.isEmpty()
                                            ? ""
                                            : Terminal.path(caFile).toString())
                            .completed(local);
        } catch (ClientException e) {
            throw new CommandFailure(CommandFailure.NO_SERVER, String.valueOf(e.getMessage()));
        }
        try (Connection server = new Connection(target)) {
            try {
                return work.apply(server);
            } catch (StatusRuntimeException e) {
                throw CommandFailure.of(server, e);
            }
        }
    }

    /** The path of a group that is given as a path, as LOCATION/NAME, or by a name that is unique in the project. */
    String groupPath(Connection server, String group) {
        return groupPath(server, group, List.of());
    }

    /** @param others paths that count too, though the server has no such groups */
    String groupPath(Connection server, String group, List<String> others) {
        if (group.startsWith("projects/")) {
            return group;
        }
        List<String> anywhere = Stream.concat(
                        server.resources(InstanceGroupManager.getDefaultInstance()).list("", Paths.name(group)).stream()
                                .map(InstanceGroupManager::getPath),
                        others.stream())
                .filter(path -> path.replace("/instanceGroupManagers/", "/").endsWith("/" + group))
                .distinct()
                .toList();
        List<String> matches = anywhere.stream()
                .filter(path -> Paths.isWithin(path, projectPath()))
                .toList();
        if (matches.isEmpty()) {
            throw new CommandFailure(
                    CommandFailure.NOT_FOUND,
                    "There is no group '" + group + "' in " + projectPath() + ". "
                            + (anywhere.isEmpty()
                                    ? "See `drover groups list`, or give --project."
                                    : "Did you mean --project " + Paths.project(anywhere.getFirst()) + "?"));
        }
        if (matches.size() > 1) {
            throw new CommandFailure("Several groups are named '" + group
                    + "'. Give one as LOCATION/NAME or by its path: " + String.join(", ", matches));
        }
        return matches.getFirst();
    }
}
