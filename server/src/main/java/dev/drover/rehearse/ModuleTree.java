package dev.drover.rehearse;

import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.drover.rehearse.standin.Roles;
import dev.drover.resources.BadInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Disconnects every module that a root module calls, and notes what they use. */
final class ModuleTree {
    private static final int MOST_MODULES = 10_000;

    final Set<String> providers = new TreeSet<>();

    /** The types of its resources and data sources. */
    final Set<String> types = new HashSet<>();

    /** What the copy does without, such as provisioners, as a rehearsal lists it. */
    final Set<String> replaced = new TreeSet<>();

    /** Addresses that cover the groups and what else Drover acts on. */
    final Set<String> targets = new TreeSet<>();

    final Lookups lookups = new Lookups();

    /** Everything whose change calls for {@code init}. */
    final List<String> dependencies = new ArrayList<>();

    final Set<Path> folders = new HashSet<>();
    boolean hasFetchedModules;
    boolean lacksModules;

    private final Mirror mirror;
    private final Path root;
    private final Map<String, String> fetched = new HashMap<>();
    private int visits;

    private final Allowed allowed;

    ModuleTree(Mirror mirror, Path root, Allowed allowed) throws IOException {
        this.allowed = allowed;
        this.mirror = mirror;
        this.root = root;
        Path manifest = root.resolve(".terraform/modules/modules.json");
        if (Files.exists(manifest)) {
            for (JsonElement entry : JsonParser.parseString(Files.readString(manifest))
                    .getAsJsonObject()
                    .getAsJsonArray("Modules")) {
                fetched.put(
                        entry.getAsJsonObject().get("Key").getAsString(),
                        entry.getAsJsonObject().get("Dir").getAsString());
            }
        }
        visit(root, "", "", Set.of());
    }

    /** @param repeated the outermost of its callers that has {@code count} or {@code for_each}, if any */
    private void visit(Path folder, String key, String repeated, Set<Path> callers) throws IOException {
        String place = key.isEmpty() ? "the root module" : address(key);
        if (!Files.isDirectory(folder)
                || !folder.toRealPath().startsWith(mirror.of(Path.of("/")).toRealPath())) {
            throw new BadInput("The folder of " + place
                    + " is missing, or could not be copied. Check its source, which should be a plain string.");
        }
        if (callers.contains(folder) || ++visits > MOST_MODULES) {
            throw new BadInput(
                    place + " calls itself, or there are more than " + MOST_MODULES + " modules. Check its source.");
        }
        RemoteStates.forget(folder);
        ModuleFolder module = new ModuleFolder(folder, mirror.original(folder));
        if (folders.add(folder)) {
            module.provisioners()
                    .map(Item::label)
                    .filter(type -> !allowed.provisioner(type))
                    .forEach(type -> replaced.add("the provisioner " + type));
            module.disconnect(allowed);
            lookups.add(module.text());
        }
        if (RemoteStates.replace(folder, module)) {
            replaced.add("data." + RemoteStates.TYPE);
        }
        providers.addAll(module.providers());
        module.resources().forEach(resource -> types.add(resource.label()));
        module.blocks("resource")
                .filter(resource -> Roles.isActedOn(resource.label()))
                .map(resource -> (key.isEmpty() ? "" : place + ".") + String.join(".", resource.labels()))
                // Terraform cannot target a resource in every instance of a module.
                .forEach(address -> targets.add(repeated.isEmpty() ? address : repeated));
        module.requirements().forEach(requirement -> dependencies.add(requirement.value()));
        dependencies.addAll(module.providers());
        for (Item call : module.blocks("module")
                .filter(block -> block.children("source").findAny().isPresent())
                .toList()) {
            String child = (key.isEmpty() ? "" : key + ".") + call.label();
            Stream.concat(call.children("source"), call.children("version"))
                    .forEach(item -> dependencies.add(child + item.value()));
            String source = call.literal("source").orElse("");
            Optional<Path> found = source.startsWith("./") || source.startsWith("../")
                    ? Optional.of(folder.resolve(source))
                    : fetchedModule(child, source);
            if (found.isPresent()) {
                boolean repeats = Stream.concat(call.children("count"), call.children("for_each"))
                        .findAny()
                        .isPresent();
                visit(
                        found.get().normalize(),
                        child,
                        repeated.isEmpty() && repeats ? address(child) : repeated,
                        Sets.union(callers, Set.of(folder)).immutableCopy());
            }
        }
    }

    private static String address(String key) {
        return "module." + key.replace(".", ".module.");
    }

    private Optional<Path> fetchedModule(String key, String source) throws IOException {
        hasFetchedModules = true;
        String folder = fetched.get(key);
        if (folder == null || !Files.exists(root.resolve(folder))) {
            lacksModules = true;
            return Optional.empty();
        }
        // Terraform links to a module that has an absolute path, and the original must not be rewritten.
        Path installed = root.resolve(".terraform/modules").resolve(key);
        if (source.startsWith("/") || Files.isSymbolicLink(installed)) {
            Path original = source.startsWith("/") ? Path.of(source.replaceFirst("//.*", "")) : installed.toRealPath();
            MoreFiles.deleteRecursively(installed);
            mirror.copy(original, installed);
        }
        return Optional.of(root.resolve(folder));
    }
}
