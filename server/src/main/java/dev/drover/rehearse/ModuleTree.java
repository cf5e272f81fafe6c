package dev.drover.rehearse;

import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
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
import java.util.TreeMap;
import java.util.stream.Stream;

/** Disconnects every module that a root module calls, and notes what they use. */
final class ModuleTree {
    private static final int MOST_MODULES = 10_000;

    /** By provider source or provisioner type: where it is first used. */
    final Map<String, String> providers = new TreeMap<>();

    final Map<String, String> provisioners = new TreeMap<>();

    /** Everything whose change calls for {@code init}. */
    final List<String> dependencies = new ArrayList<>();

    final Set<Path> folders = new HashSet<>();
    boolean hasFetchedModules;
    boolean lacksModules;

    private final Mirror mirror;
    private final Path root;
    private final Map<String, String> fetched = new HashMap<>();
    private int visits;

    ModuleTree(Mirror mirror, Path root) throws IOException {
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
        visit(root, "", Set.of());
    }

    private void visit(Path folder, String key, Set<Path> callers) throws IOException {
        String place = key.isEmpty() ? "the root module" : "module." + key.replace(".", ".module.");
        if (!Files.isDirectory(folder)
                || !folder.toRealPath().startsWith(mirror.of(Path.of("/")).toRealPath())) {
            throw new BadInput("The folder of " + place
                    + " is missing, or could not be copied. Check its source, which should be a plain string.");
        }
        if (callers.contains(folder) || ++visits > MOST_MODULES) {
            throw new BadInput(
                    place + " calls itself, or there are more than " + MOST_MODULES + " modules. Check its source.");
        }
        ModuleFolder module = new ModuleFolder(folder, mirror.original(folder));
        if (folders.add(folder)) {
            module.disconnect();
        }
        module.providers().forEach(source -> providers.putIfAbsent(source, place));
        module.provisioners().forEach(type -> provisioners.putIfAbsent(type, place));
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
                visit(
                        found.get().normalize(),
                        child,
                        Sets.union(callers, Set.of(folder)).immutableCopy());
            }
        }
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
