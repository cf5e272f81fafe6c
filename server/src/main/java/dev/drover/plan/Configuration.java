package dev.drover.plan;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.gson.JsonElement;
import dev.drover.plan.ShownResource.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A plan's configuration, which says what each value that is not known yet refers to. It has no locals. */
final class Configuration {
    private static final int LONGEST_CHAIN = 32;

    /** An instance of a resource or a module, in whose configuration an expression stands. */
    private record Owner(List<Step> module, JsonElement block, String key, int siblings) {}

    private record Declaration(List<Step> module, String type, String name) {}

    private final JsonElement root;
    private final ListMultimap<Declaration, ShownResource> instances = ArrayListMultimap.create();
    private final Map<Declaration, ShownResource> byKey = new HashMap<>();

    /** By the path of the calling module, and the call's name. */
    private final SetMultimap<List<Object>, Step> moduleInstances =
            com.google.common.collect.LinkedHashMultimap.create();

    Configuration(ShowFile file) {
        root = file.root();
        for (ShownResource resource : file.resources()) {
            List<Step> modules = resource.modules();
            instances.put(
                    new Declaration(modules, resource.type(), resource.self().name()), resource);
            byKey.put(
                    new Declaration(
                            modules,
                            resource.type(),
                            resource.self().name() + resource.self().key()),
                    resource);
            for (int i = 0; i < modules.size(); i++) {
                moduleInstances.put(
                        List.of(modules.subList(0, i), modules.get(i).name()), modules.get(i));
            }
        }
    }

    private JsonElement module(List<Step> path) {
        JsonElement module = Trees.at(root, "configuration", "root_module");
        for (Step step : path) {
            module = Trees.at(module, "module_calls", step.name(), "module");
        }
        return module;
    }

    /** JSON null for a state. */
    JsonElement blockOf(ShownResource resource) {
        String address = resource.type() + "." + resource.self().name();
        return Trees.items(Trees.at(module(resource.modules()), "resources")).stream()
                .filter(each -> Trees.text(Trees.at(each, "address")).equals(address))
                .findFirst()
                .orElse(com.google.gson.JsonNull.INSTANCE);
    }

    /** A setting of the resource's provider block, if it is a constant or just a variable. Otherwise empty. */
    String providerSetting(ShownResource resource, String name) {
        String provider = Trees.text(Trees.at(blockOf(resource), "provider_config_key"));
        JsonElement expression = Trees.at(root, "configuration", "provider_config", provider, "expressions", name);
        List<JsonElement> references = Trees.items(Trees.at(expression, "references"));
        if (references.size() == 1 && Trees.text(references.getFirst()).startsWith("var.")) {
            String variable = Trees.text(references.getFirst()).substring("var.".length());
            boolean sensitive = Trees.isTrue(Trees.at(module(List.of()), "variables", variable, "sensitive"));
            return sensitive ? "" : Trees.text(Trees.at(root, "variables", variable, "value"));
        }
        return Trees.text(Trees.at(expression, "constant_value"));
    }

    /** The resources that one of a resource's expressions can mean. */
    Set<ShownResource> follow(ShownResource from, JsonElement expression) {
        Set<ShownResource> found = Sets.newIdentityHashSet();
        int siblings = instances
                .get(new Declaration(from.modules(), from.type(), from.self().name()))
                .size();
        follow(new Owner(from.modules(), blockOf(from), from.self().key(), siblings), expression, found, LONGEST_CHAIN);
        return found;
    }

    private void follow(Owner owner, JsonElement expression, Set<ShownResource> found, int chain) {
        List<String> references = Trees.items(Trees.at(expression, "references")).stream()
                .map(Trees::text)
                .toList();
        // Terraform does not show an index that is an expression. One made of the owner's key alone is taken to be it.
        boolean byOwnKey = (references.contains("each.key") || references.contains("count.index"))
                && !references.contains("each.value");
        String key = byOwnKey ? owner.key() : "";
        follow(owner, references, key, found, chain);
    }

    private void follow(Owner owner, List<String> references, String key, Set<ShownResource> found, int chain) {
        for (String reference : references) {
            List<Step> steps = ShownResource.steps(reference);
            // Each reference is listed with all its beginnings.
            boolean whole = references.stream()
                    .noneMatch(other -> other.startsWith(reference + ".") || other.startsWith(reference + "["));
            if (chain == 0 || steps.size() < 2 || !whole) {
                continue;
            }
            Step named = steps.get(1);
            switch (steps.getFirst().name()) {
                case "each" -> {
                    if (named.name().equals("value")) {
                        follow(
                                owner,
                                Trees.items(Trees.at(owner.block(), "for_each_expression", "references")).stream()
                                        .map(Trees::text)
                                        .filter(each -> !each.startsWith("each."))
                                        .toList(),
                                owner.key(),
                                found,
                                chain - 1);
                    }
                }
                case "var" -> followVariable(owner.module(), named.name(), found, chain - 1);
                case "module" -> followOutputs(owner.module(), steps, key, found, chain - 1);
                default -> {
                    String type = steps.getFirst().name();
                    List<ShownResource> all = instances.get(new Declaration(owner.module(), type, named.name()));
                    // Counts that differ show that the index is computed.
                    String guess = references.contains("count.index") && all.size() != owner.siblings() ? "" : key;
                    ShownResource exact = byKey.get(new Declaration(
                            owner.module(), type, named.name() + (named.key().isEmpty() ? guess : named.key())));
                    found.addAll(exact != null ? List.of(exact) : named.key().isEmpty() ? all : List.of());
                }
            }
        }
    }

    private void followVariable(List<Step> module, String name, Set<ShownResource> found, int chain) {
        if (!module.isEmpty()) {
            List<Step> caller = module.subList(0, module.size() - 1);
            JsonElement call =
                    Trees.at(module(caller), "module_calls", module.getLast().name());
            int siblings = moduleInstances
                    .get(List.of(caller, module.getLast().name()))
                    .size();
            follow(
                    new Owner(caller, call, module.getLast().key(), siblings),
                    Trees.at(call, "expressions", name),
                    found,
                    chain);
        }
    }

    private void followOutputs(
            List<Step> caller, List<Step> reference, String key, Set<ShownResource> found, int chain) {
        Step call = reference.get(1);
        Set<Step> all = moduleInstances.get(List.of(caller, call.name()));
        Step exact = call.key().isEmpty() ? new Step(call.name(), key) : call;
        for (Step instance : all.contains(exact) || !call.key().isEmpty() ? Set.of(exact) : all) {
            List<Step> module =
                    Stream.concat(caller.stream(), Stream.of(instance)).toList();
            JsonElement outputs = Trees.at(module(module), "outputs");
            for (JsonElement output : reference.size() > 2
                    ? List.of(Trees.at(outputs, reference.get(2).name()))
                    : Trees.children(outputs)) {
                follow(new Owner(module, output, "", 1), Trees.at(output, "expression"), found, chain);
            }
        }
    }
}
