package dev.drover.rehearse;

import static java.util.Comparator.comparingLong;

import com.google.common.collect.Sets;
import dev.drover.rehearse.standin.Scene;
import dev.drover.rehearse.standin.StandIns;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs commands in a configuration's scratch copy, against an emulator. Its state lasts from one command to the next. */
public final class Rehearsal {
    private static final Pattern GROUP_IN_STATE =
            Pattern.compile("\"id\": ?\"projects/([^/\"]+)/[^\"]*/instanceGroupManagers/");

    static final String IF_MADE_UP =
            "Drover makes up the values of most data sources and remote states. If one of those is at fault, give the remote state `defaults`, or take the value from a variable.";

    private final WorkingCopy copy;
    private final Map<String, String> inherited;

    /** @param home a private folder of this rehearsal's own */
    public Rehearsal(Path original, Path home, Map<String, String> inherited, Allowed allowed) {
        this.inherited = inherited;
        copy = new WorkingCopy(original, home, inherited, allowed);
    }

    public static boolean isTerraform(String program) {
        return program.matches("(.*/)?(terraform|tofu)");
    }

    /**
     * Returns the command's exit status.
     *
     * @param terraform the program that fetches modules and providers, if there is one
     */
    public int run(List<String> command, Optional<Path> terraform, GoogleSettings google, Scene.Emulator emulator)
            throws IOException, InterruptedException {
        copy.refuseEscapes(command);
        boolean initializes = isTerraform(command.getFirst())
                && command.size() > 1
                && command.get(1).equals("init");
        ModuleTree modules;
        try (FileChannel _ = copy.lock()) {
            modules = copy.refresh(terraform);
            if (initializes) {
                copy.markInitialized(modules);
            } else if (terraform.isPresent()) {
                copy.initialize(terraform.get(), modules)
                        .ifPresent(output -> System.err.println("drover: `init` failed in the copy. Run it in "
                                + copy.original + ", or rehearse it with the options that it needs.\n" + output));
            }
        }
        Map<String, String> environment =
                initializes ? GoogleSettings.forFetching(inherited) : google.forRehearsal(inherited);
        String given = GoogleSettings.project(inherited);
        String project = project().orElse(given);
        environment.putAll(
                Map.of("GOOGLE_PROJECT", given, "CLOUDSDK_CORE_PROJECT", project, "DROVER_PROJECT", project));
        environment.replaceAll((name, value) -> name.startsWith("TF_") ? copy.intoCopy(value) : value);
        if (initializes) {
            return start(command, environment).waitFor();
        }
        Scene scene = new Scene(
                Optional.of(emulator), GoogleSettings.defaults(inherited), modules.types, modules.lookups.keys);
        try (StandIns standIns = copy.standIn(modules, scene, environment)) {
            Process process = start(command, environment);
            // Ctrl-C reaches the command too, which needs time and its providers to save its state.
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                process.onExit().join();
                standIns.close();
            }));
            int status = process.waitFor();
            Set<String> replaced = new TreeSet<>(Sets.union(scene.used(), modules.replaced));
            list(replaced);
            if (status == 1 && replaced.stream().anyMatch(type -> type.startsWith("data."))) {
                System.err.println(IF_MADE_UP);
            }
            return status;
        }
    }

    private Process start(List<String> command, Map<String, String> environment) throws IOException {
        return copy.inCopy(command.stream().map(copy::intoCopy).toList(), environment)
                .inheritIO()
                .start();
    }

    private static void list(Set<String> standIns) {
        if (!standIns.isEmpty()) {
            System.err.println("drover: these were stand-ins, which did nothing and whose outputs are made up:\n  "
                    + String.join("\n  ", standIns));
        }
    }

    /** Where the rehearsal has made a group, or else the provider block's, so that gcloud and drover look there. */
    private Optional<String> project() throws IOException {
        try (Stream<Path> states = Files.find(copy.root, 3, (file, _) -> file.endsWith("terraform.tfstate"))) {
            for (Path state : states.sorted(
                            comparingLong((Path file) -> file.toFile().lastModified())
                                    .reversed())
                    .toList()) {
                Matcher group = GROUP_IN_STATE.matcher(Files.readString(state));
                if (group.find()) {
                    return Optional.of(group.group(1));
                }
            }
        }
        return new ModuleFolder(copy.root, copy.original)
                .googleProviders()
                .filter(provider -> provider.children("alias").findAny().isEmpty())
                .flatMap(provider -> provider.literal("project").stream())
                .findFirst();
    }
}
