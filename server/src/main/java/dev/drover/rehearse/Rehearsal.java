package dev.drover.rehearse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingLong;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import dev.drover.resources.BadInput;
import dev.drover.resources.Paths;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One configuration's scratch copy, whose state lasts from one command to the next. */
public final class Rehearsal {
    private static final Pattern LEAVES_THE_COPY = Pattern.compile(
            "(?<![\\w=-])(--?(chdir|state|state-out|backup|backend-config|from-module)|terragrunt)(?![\\w-])");

    private static final Pattern GROUP_IN_STATE =
            Pattern.compile("\"id\": ?\"projects/([^/\"]+)/[^\"]*/instanceGroupManagers/");

    private final Path original;
    private final Path home;
    private final Mirror mirror;
    private final Path root;
    private final Map<String, String> inherited;

    /** @param home a private folder of this rehearsal's own */
    public Rehearsal(Path original, Path home, Map<String, String> inherited) {
        this.original = original;
        this.home = home;
        this.inherited = inherited;
        mirror = new Mirror(home);
        root = mirror.of(original);
    }

    /**
     * Brings the copy up to date, checks it, and returns the command, ready to start in it.
     *
     * @param allowed providers and provisioners beyond Google's provider
     * @param terraform the program that fetches modules and providers, if there is one
     */
    public ProcessBuilder prepare(
            List<String> command, Set<String> allowed, Optional<Path> terraform, GoogleSettings google)
            throws IOException, InterruptedException {
        refuseEscapes(command);
        boolean initializes = command.size() > 1 && command.get(1).equals("init");
        try (FileChannel lock =
                        FileChannel.open(home.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                FileLock _ = lock.lock()) {
            copy();
            ModuleTree modules = modules(terraform);
            disconnectOthers(modules.folders);
            refuseStrangers(modules, allowed);
            if (initializes) {
                Files.writeString(home.resolve("initialized"), signature(modules));
            } else if (terraform.isPresent() && !isCurrent("initialized", modules)) {
                initialize(terraform.get(), modules);
            }
        }
        Map<String, String> environment =
                initializes ? GoogleSettings.forFetching(inherited) : google.forRehearsal(inherited);
        String given = Stream.of(
                        "GOOGLE_PROJECT",
                        "GOOGLE_CLOUD_PROJECT",
                        "GCLOUD_PROJECT",
                        "CLOUDSDK_CORE_PROJECT",
                        "DROVER_PROJECT")
                .map(name -> inherited.getOrDefault(name, ""))
                .filter(value -> !value.isEmpty())
                .findFirst()
                .orElse(Paths.DEFAULT_PROJECT);
        String project = project().orElse(given);
        environment.putAll(
                Map.of("GOOGLE_PROJECT", given, "CLOUDSDK_CORE_PROJECT", project, "DROVER_PROJECT", project));
        environment.replaceAll((name, value) -> name.startsWith("TF_") ? intoCopy(value) : value);
        return inCopy(command.stream().map(this::intoCopy).toList(), environment)
                .inheritIO();
    }

    /** A script or a log that is named by its absolute path in the original would otherwise work there. */
    private String intoCopy(String text) {
        return text.replaceAll(
                "(?<![^\\s='\"])" + Pattern.quote(original.toString()) + "(?![^/\\s'\"])",
                Matcher.quoteReplacement(root.toString()));
    }

    private void refuseEscapes(List<String> command) throws IOException {
        for (String word : Iterables.concat(command, Splitter.on(' ').split(String.join(" ", command)))) {
            if (word.startsWith("/")
                    && !word.startsWith(home.toString())
                    && Files.isRegularFile(Path.of(word))
                    && Mirror.isSavedPlan(Path.of(word))) {
                throw new BadInput(word
                        + " is a saved plan, which leads to your real state. Make a new one inside the rehearsal.");
            }
        }
        Stream.concat(
                        command.stream(),
                        Maps.filterKeys(inherited, name -> name.startsWith("TF_CLI_ARGS")).values().stream())
                .flatMap(word -> LEAVES_THE_COPY.matcher(word).results())
                .findFirst()
                .ifPresent(found -> {
                    throw new BadInput("'" + found.group()
                            + "' could lead to your real state. Leave it out of the command and of TF_CLI_ARGS: the command runs in a copy of "
                            + original + ".");
                });
    }

    private void copy() throws IOException {
        if (new ModuleFolder(original, original).isEmpty()) {
            throw new BadInput(original + " has no .tf files. Give the folder in which you run Terraform.");
        }
        mirror.refresh(original);
        Path modules = Path.of(".terraform/modules");
        if (Files.exists(original.resolve(modules)) && !Files.exists(root.resolve(modules))) {
            mirror.copy(original.resolve(modules), root.resolve(modules));
        }
        Path workspace = Path.of(".terraform/environment");
        if (Files.exists(original.resolve(workspace))) {
            mirror.copy(original.resolve(workspace), root.resolve(workspace));
        }
    }

    /** Modules from elsewhere are fetched first, since they cannot be checked otherwise. */
    private ModuleTree modules(Optional<Path> terraform) throws IOException, InterruptedException {
        ModuleTree modules = new ModuleTree(mirror, root);
        if (!modules.lacksModules && (!modules.hasFetchedModules || isCurrent("fetched", modules))) {
            return modules;
        }
        Optional<String> failure = fetch(
                terraform.orElseThrow(() -> new BadInput("Put `terraform` or `tofu` on PATH, to fetch the modules.")),
                "get");
        modules = new ModuleTree(mirror, root);
        if (failure.isPresent() || modules.lacksModules) {
            throw new BadInput("The modules could not be fetched, so they cannot be checked. Run `terraform get` in "
                    + original + " first.\n" + failure.orElse(""));
        }
        Files.writeString(home.resolve("fetched"), signature(modules));
        return modules;
    }

    /** In case the command goes into another folder of the copy. What cannot be read there is dropped. */
    private void disconnectOthers(Set<Path> done) throws IOException {
        for (Path folder : Sets.difference(mirror.configFolders(), done)) {
            try {
                new ModuleFolder(folder, folder).disconnect();
            } catch (BadInput | java.nio.charset.CharacterCodingException _) {
                for (Path file : Iterables.filter(MoreFiles.listFiles(folder), ConfigFile::isOne)) {
                    Files.delete(file);
                }
            }
        }
    }

    private static void refuseStrangers(ModuleTree modules, Set<String> allowed) {
        Map<String, String> strangers = new LinkedHashMap<>();
        modules.providers.forEach((source, place) -> {
            String name = source.substring(source.lastIndexOf('/') + 1);
            if (!ModuleFolder.isGoogle(source) && !allowed.contains(name) && !allowed.contains(source)) {
                strangers.put(name, "the provider " + source + " (" + place + ")");
            }
        });
        Maps.filterKeys(modules.provisioners, type -> !allowed.contains(type))
                .forEach((type, place) -> strangers.put(type, "the provisioner " + type + " (" + place + ")"));
        if (!strangers.isEmpty()) {
            throw new BadInput("Nothing was run, since these would act for real: "
                    + String.join(", ", strangers.values()) + ".\nIf that is safe, add --allow "
                    + String.join(",", strangers.keySet()) + " before the --.");
        }
    }

    /** Providers that the original has already downloaded serve the copy too. */
    private void initialize(Path terraform, ModuleTree modules) throws IOException, InterruptedException {
        Path downloaded = original.resolve(".terraform/providers");
        Optional<String> failure = Files.isDirectory(downloaded)
                ? fetch(terraform, "init", "-input=false", "-plugin-dir=" + downloaded)
                : fetch(terraform, "init", "-input=false");
        if (failure.isPresent()) {
            System.err.println("drover: `" + terraform.getFileName() + " init` failed in the copy. Run it in "
                    + original + ", or rehearse it with the options that it needs.\n" + failure.get());
        } else {
            Files.writeString(home.resolve("initialized"), signature(modules));
        }
    }

    /** Returns its output if it fails. */
    private Optional<String> fetch(Path terraform, String... arguments) throws IOException, InterruptedException {
        List<String> command = Lists.asList(terraform.toString(), arguments);
        System.err.println("drover: running `" + terraform.getFileName() + " " + arguments[0] + "` in the copy");
        Process process = inCopy(command, GoogleSettings.forFetching(inherited))
                .redirectErrorStream(true)
                .start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return process.waitFor() == 0 ? Optional.empty() : Optional.of(output);
    }

    private ProcessBuilder inCopy(List<String> command, Map<String, String> environment) {
        ProcessBuilder process = new ProcessBuilder(command).directory(root.toFile());
        process.environment().clear();
        process.environment().putAll(environment);
        process.environment().put("PWD", root.toString());
        return process;
    }

    private boolean isCurrent(String step, ModuleTree modules) throws IOException {
        return Files.exists(home.resolve(step))
                && Files.readString(home.resolve(step)).equals(signature(modules));
    }

    private String signature(ModuleTree modules) throws IOException {
        Path lock = original.resolve(".terraform.lock.hcl");
        return String.join("\n", modules.dependencies) + (Files.exists(lock) ? Files.readString(lock) : "");
    }

    /** Where the rehearsal has made a group, or else the provider block's, so that gcloud and drover look there. */
    private Optional<String> project() throws IOException {
        try (Stream<Path> states = Files.find(root, 3, (file, _) -> file.endsWith("terraform.tfstate"))) {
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
        return new ModuleFolder(root, original)
                .googleProviders()
                .filter(provider -> provider.children("alias").findAny().isEmpty())
                .flatMap(provider -> provider.literal("project").stream())
                .findFirst();
    }
}
