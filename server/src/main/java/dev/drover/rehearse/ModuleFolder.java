package dev.drover.rehearse;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import dev.drover.rehearse.standin.Roles;
import dev.drover.resources.BadInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The configuration files of one folder of the copy. */
final class ModuleFolder {
    private static final Pattern SOURCE = Pattern.compile("source\"?\\s*[=:]\\s*\"([^\"]+)\"");

    private static final Set<String> RESOURCE_BLOCKS = Set.of("resource", "data", "ephemeral", "action");

    /** All else in a provider block says where to connect, or as whom. */
    private static final Set<String> HARMLESS_SETTINGS = Set.of(
            "alias",
            "version",
            "for_each",
            "project",
            "region",
            "zone",
            "default_labels",
            "add_terraform_attribution_label",
            "terraform_attribution_label_addition_strategy",
            "deletion_policy");

    private final Map<Path, ConfigFile> files = new TreeMap<>();

    /** @param shown the folder as messages name it */
    ModuleFolder(Path folder, Path shown) throws IOException {
        for (Path file : Iterables.filter(MoreFiles.listFiles(folder), ConfigFile::isOne)) {
            try {
                files.put(file, ConfigFile.read(file));
            } catch (BadInput e) {
                throw new BadInput(shown.resolve(file.getFileName()) + " cannot be checked: " + e.getMessage()
                        + ". Run `terraform validate` and correct it.");
            }
        }
    }

    boolean isEmpty() {
        return files.isEmpty();
    }

    Stream<Item> blocks(String type) {
        return all().filter(item -> item.type().equals(type));
    }

    private Stream<Item> all() {
        return files.values().stream().flatMap(file -> file.items().stream());
    }

    Stream<Item> requirements() {
        return blocks("terraform")
                .flatMap(block -> block.children("required_providers"))
                .flatMap(block -> block.body().stream());
    }

    /** The source of each provider that it names, other than Terraform's own. */
    Set<String> providers() {
        Stream<String> ofResources = resources()
                .map(resource -> resource.children("provider")
                        .findFirst()
                        .map(chosen -> chosen.value().replace("\"", "").replaceFirst("[.\\[].*", ""))
                        .orElse(resource.label().replaceFirst("_.*", "")));
        return Stream.of(
                        ofResources,
                        requirements().map(Item::type),
                        blocks("provider").map(Item::label))
                .flatMap(names -> names)
                .distinct()
                .flatMap(this::sources)
                .filter(source ->
                        !source.equals("hashicorp/terraform") && !source.equals("terraform.io/builtin/terraform"))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private Stream<String> sources(String localName) {
        List<String> declared = requirements()
                .filter(requirement -> requirement.type().equals(localName))
                .flatMap(requirement -> SOURCE.matcher(requirement.value()).results())
                .map(source -> Ascii.toLowerCase(source.group(1)))
                .map(source -> source.contains("/") ? source : "hashicorp/" + source)
                .toList();
        return declared.isEmpty() ? Stream.of("hashicorp/" + localName) : declared.stream();
    }

    /** Its resources, data sources and the like. */
    Stream<Item> resources() {
        return Stream.concat(all(), blocks("check").flatMap(check -> check.body().stream()))
                .filter(item -> RESOURCE_BLOCKS.contains(item.type()));
    }

    String text() {
        return files.values().stream().map(ConfigFile::text).collect(joining("\n"));
    }

    Stream<Item> provisioners() {
        return all().flatMap(block -> block.children("provisioner"))
                .filter(item -> !item.label().isEmpty());
    }

    Stream<Item> googleProviders() {
        return blocks("provider").filter(block -> sources(block.label()).anyMatch(Roles::isGoogle));
    }

    /** Rewrites the files without what leads to the real state, or would act for real and is not allowed to. */
    void disconnect(Allowed allowed) throws IOException {
        Stream.of(
                        blocks("terraform")
                                .flatMap(block -> block.body().stream())
                                .filter(item -> Set.of("backend", "cloud", "state_store", "encryption")
                                        .contains(item.type())),
                        blocks("provider")
                                .filter(block -> !sources(block.label()).allMatch(allowed::provider))
                                .flatMap(block -> block.body().stream())
                                .filter(item -> !HARMLESS_SETTINGS.contains(item.type())),
                        provisioners().filter(item -> !allowed.provisioner(item.label())),
                        // A made-up value would fail them.
                        resources()
                                .filter(item -> !Roles.isActedOn(item.label()))
                                .flatMap(item -> item.children("lifecycle"))
                                .flatMap(item -> item.children("postcondition")),
                        // An empty emulator has nothing to import, so these resources are created.
                        blocks("import"))
                .flatMap(items -> items)
                .toList()
                .forEach(item -> item.removal().run());
        for (Map.Entry<Path, ConfigFile> file : files.entrySet()) {
            // A new file, in case the old one is a link.
            Files.delete(file.getKey());
            Files.writeString(file.getKey(), file.getValue().text());
        }
    }
}
