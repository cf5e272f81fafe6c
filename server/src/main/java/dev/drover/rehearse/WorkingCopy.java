package dev.drover.rehearse;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import dev.drover.rehearse.standin.Scene;
import dev.drover.rehearse.standin.StandIns;
import dev.drover.resources.BadInput;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A configuration's scratch copy, which is disconnected from the real state, and in which Terraform is ready to run. */
final class WorkingCopy {
    private static final Pattern LEAVES_THE_COPY = Pattern.compile(
            "(?<![\\w=-])(--?(chdir|state|state-out|backup|backend-config|from-module)|terragrunt)(?![\\w-])");

    final Path original;
    final Path root;
    private final Path home;
    private final Mirror mirror;
    private final Map<String, String> inherited;
    private final Allowed allowed;

    /** @param home a private folder of this copy's own */
    WorkingCopy(Path original, Path home, Map<String, String> inherited, Allowed allowed) {
        this.original = original;
        this.home = home;
        this.inherited = inherited;
        this.allowed = allowed;
        mirror = new Mirror(home);
        root = mirror.of(original);
    }

    /** Waits until no other command is changing the copy. Closing the channel lets the next one in. */
    FileChannel lock() throws IOException {
        FileChannel lock = FileChannel.open(home.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        var _ = lock.lock();
        return lock;
    }

    /** Brings the copy up to date. */
    ModuleTree refresh(Optional<Path> terraform) throws IOException, InterruptedException {
        copy();
        ModuleTree modules = modules(terraform);
        disconnectOthers(modules.folders);
        return modules;
    }

    /** Runs {@code init} if it is needed, and returns why it failed. Providers that the original has downloaded serve the copy too. */
    Optional<String> initialize(Path terraform, ModuleTree modules) throws IOException, InterruptedException {
        if (isCurrent("initialized", modules)) {
            return Optional.empty();
        }
        Path downloaded = original.resolve(".terraform/providers");
        Optional<String> failure = Files.isDirectory(downloaded)
                ? fetch(terraform, "init", "-input=false", "-plugin-dir=" + downloaded)
                : fetch(terraform, "init", "-input=false");
        if (failure.isEmpty()) {
            markInitialized(modules);
        }
        return failure;
    }

    void markInitialized(ModuleTree modules) throws IOException {
        Files.writeString(home.resolve("initialized"), signature(modules));
    }

    /** Takes the place of every provider that is not allowed, and adds the variable that says so to the environment. */
    StandIns standIn(ModuleTree modules, Scene scene, Map<String, String> environment) throws IOException {
        Map<String, Path> installed = InstalledProviders.in(root);
        Set<String> missing = Sets.filter(
                modules.providers,
                source -> installed.keySet().stream().noneMatch(full -> ("/" + full).endsWith("/" + source)));
        Map<String, String> forProviders = Map.copyOf(environment);
        StandIns standIns = new StandIns(scene);
        try {
            for (String source :
                    Sets.filter(Sets.union(installed.keySet(), missing), each -> !allowed.provider(each))) {
                standIns.replace(
                        source,
                        Optional.ofNullable(installed.get(source))
                                .map(program -> () -> inCopy(List.of(program.toString()), forProviders)));
            }
        } catch (IOException | RuntimeException e) {
            standIns.close();
            throw e;
        }
        environment.put(StandIns.VARIABLE, standIns.setting());
        return standIns;
    }

    /** A script or a log that is named by its absolute path in the original would otherwise work there. */
    String intoCopy(String text) {
        return text.replaceAll(
                "(?<![^\\s='\"])" + Pattern.quote(original.toString()) + "(?![^/\\s'\"])",
                Matcher.quoteReplacement(root.toString()));
    }

    void refuseEscapes(List<String> command) throws IOException {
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
        // Fetched modules are kept from run to run, without what was not allowed then.
        Path lastAllowed = home.resolve("allowed");
        String nowAllowed = new TreeSet<>(allowed.names()).toString();
        if (!Files.exists(lastAllowed) || !Files.readString(lastAllowed).equals(nowAllowed)) {
            org.apache.commons.io.FileUtils.deleteDirectory(
                    root.resolve(modules).toFile());
            Files.deleteIfExists(home.resolve("initialized"));
            Files.writeString(lastAllowed, nowAllowed);
        }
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
        ModuleTree modules = new ModuleTree(mirror, root, allowed);
        if (!modules.lacksModules && (!modules.hasFetchedModules || isCurrent("fetched", modules))) {
            return modules;
        }
        Optional<String> failure = fetch(
                terraform.orElseThrow(() -> new BadInput("Put `terraform` or `tofu` on PATH, to fetch the modules.")),
                "get");
        modules = new ModuleTree(mirror, root, allowed);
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
                new ModuleFolder(folder, folder).disconnect(allowed);
            } catch (BadInput | java.nio.charset.CharacterCodingException _) {
                for (Path file : Iterables.filter(MoreFiles.listFiles(folder), ConfigFile::isOne)) {
                    Files.delete(file);
                }
            }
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

    ProcessBuilder inCopy(List<String> command, Map<String, String> environment) {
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
}
