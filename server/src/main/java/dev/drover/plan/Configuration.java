package dev.drover.plan;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.gson.JsonElement;
import com.google.gson.JsonPrimitive;
import dev.drover.plan.ShownResource.Step;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A plan's configuration, which says what each value that is not known yet refers to. It has no locals. */
final class Configuration {
    /** An expression of which nothing can be told, and nor of any part of it. */
    static final JsonElement OPAQUE = new JsonPrimitive(true);

    private static final int LONGEST_CHAIN = 32;

    /** An instance of a resource or a module, in whose configuration an expression stands. */
    private record Owner(List<Step> module, JsonElement block, String key) {}

    private record Declaration(List<Step> module, String type, String name) {}

    private final JsonElement root;
    private final ListMultimap<Declaration, ShownResource> instances = ArrayListMultimap.create();
    private final Map<Declaration, ShownResource> byKey = new HashMap<>();

    /** By the path of the calling module, and the call's name. */
    private final SetMultimap<List<Object>, Step> moduleInstances =
            com.google.common.collect.LinkedHashMultimap.create();

    /** The data sources that will be read only during the apply. */
    private final Set<Declaration> deferredData = new HashSet<>();

    Configuration(ShowFile file) {
        root = file.root();
        for (JsonElement change : Trees.items(Trees.at(root, "resource_changes"))) {
            if (Trees.text(Trees.at(change, "mode")).equals("data")) {
                List<Step> calls = ShownResource.steps(Trees.text(Trees.at(change, "module_address")));
                deferredData.add(new Declaration(
                        IntStream.range(0, calls.size() / 2)
                                .mapToObj(i -> calls.get(2 * i + 1))
                                .toList(),
                        Trees.text(Trees.at(change, "type")),
                        Trees.text(Trees.at(change, "name"))));
            }
        }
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

    /** What an expression leads to, once variables and outputs have been followed. */
    private static final class Ends {
        final Set<ShownResource> resources = Sets.newIdentityHashSet();

        /** It goes through something that the plan does not show. */
        boolean opaque;

        boolean unknown;
    }

    /** The resources that one of a resource's expressions can mean. Empty if it could mean something else as well. */
    Optional<Set<ShownResource>> follow(ShownResource from, JsonElement expression) {
        Ends ends = ends(from, expression);
        return ends.opaque ? Optional.empty() : Optional.of(ends.resources);
    }

    /** Whether an expression was written, and all that it refers to is known already. */
    boolean isKnown(ShownResource from, JsonElement expression) {
        Ends ends = ends(from, expression);
        return expression.isJsonObject() && !ends.opaque && !ends.unknown;
    }

    private Ends ends(ShownResource from, JsonElement expression) {
        Ends ends = new Ends();
        ends.opaque = expression.equals(OPAQUE);
        follow(new Owner(from.modules(), blockOf(from), from.self().key()), expression, "", ends, LONGEST_CHAIN);
        return ends;
    }

    /**
     * Terraform does not show an index that is an expression: {@code [count.index]} and {@code [count.index + 1]} look the
     * same. So such a reference can mean every instance.
     *
     * @param key the instance that is meant, where the expression is the owner's {@code for_each}
     */
    private void follow(Owner owner, JsonElement expression, String key, Ends ends, int chain) {
        List<String> references = Trees.items(Trees.at(expression, "references")).stream()
                .map(Trees::text)
                .toList();
        ends.opaque |= chain == 0;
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
                case "count", "path", "terraform" -> {}
                case "local", "ephemeral" -> ends.opaque = true;
                case "data" ->
                    ends.opaque |= steps.size() < 3
                            || deferredData.contains(new Declaration(
                                    owner.module(), named.name(), steps.get(2).name()));
                case "each" -> {
                    if (named.name().equals("value")) {
                        follow(owner, Trees.at(owner.block(), "for_each_expression"), owner.key(), ends, chain - 1);
                    }
                }
                case "var" -> followVariable(owner.module(), named.name(), ends, chain - 1);
                case "module" -> followOutputs(owner.module(), steps, key, ends, chain - 1);
                default -> addResources(owner.module(), steps, key, ends);
            }
        }
    }

    private void addResources(List<Step> module, List<Step> reference, String key, Ends ends) {
        String type = reference.getFirst().name();
        Step named = reference.get(1);
        ShownResource exact = byKey.get(
                new Declaration(module, type, named.name() + (named.key().isEmpty() ? key : named.key())));
        List<ShownResource> meant = exact != null
                ? List.of(exact)
                : named.key().isEmpty() ? instances.get(new Declaration(module, type, named.name())) : List.of();
        ends.resources.addAll(meant);
        ends.unknown |= meant.stream()
                .anyMatch(resource -> Trees.hasMark(
                        reference.size() > 2
                                ? Trees.at(resource.unknown(), reference.get(2).name())
                                : resource.unknown()));
    }

    private void followVariable(List<Step> module, String name, Ends ends, int chain) {
        if (!module.isEmpty()) {
            List<Step> caller = module.subList(0, module.size() - 1);
            JsonElement call =
                    Trees.at(module(caller), "module_calls", module.getLast().name());

            Owner owner = new Owner(caller, call, module.getLast().key());
            follow(owner, Trees.at(call, "expressions", name), "", ends, chain);
        }
    }

    private void followOutputs(List<Step> caller, List<Step> reference, String key, Ends ends, int chain) {
        Step call = reference.get(1);
        Set<Step> all = moduleInstances.get(List.of(caller, call.name()));
        Step exact = call.key().isEmpty() ? new Step(call.name(), key) : call;
        for (Step instance : all.contains(exact) || all.isEmpty() || !call.key().isEmpty() ? Set.of(exact) : all) {
            List<Step> module =
                    Stream.concat(caller.stream(), Stream.of(instance)).toList();
            JsonElement outputs = Trees.at(module(module), "outputs");
            for (JsonElement output : reference.size() > 2
                    ? List.of(Trees.at(outputs, reference.get(2).name()))
                    : Trees.children(outputs)) {
                follow(new Owner(module, output, ""), Trees.at(output, "expression"), "", ends, chain);
            }
        }
    }
}
