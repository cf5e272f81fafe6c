package dev.drover.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.protobuf.Message;
import dev.drover.client.Connection;
import dev.drover.client.Resources;
import dev.drover.plan.PlanFile;
import dev.drover.resources.Kind;
import dev.drover.resources.Kinds;
import dev.drover.resources.Refusal;
import dev.drover.simulate.Destination;
import dev.drover.simulate.Loader;
import dev.drover.v1.Zone;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "import",
        description =
                "Loads the groups, templates, autoscalers and sizes of a plan or a state into a running emulator.",
        footer = {"%nExample:", "  terraform show -json > state.json", "  drover import state.json"})
final class ImportCommand implements Callable<Integer> {
    @Parameters(paramLabel = "PLAN_JSON", description = PlanOptions.FILE)
    private Path file = Path.of("");

    @Mixin
    private final PlanOptions plans = new PlanOptions();

    @Mixin
    private final Remote remote = new Remote();

    @Mixin
    private final Output output = new Output();

    @Override
    public Integer call() throws IOException {
        PlanFile plan = plans.read(file);
        Loader loader = remote.askEmulator(server -> {
            Remote.requireEmulator(server.info());
            return new Loader(plan, new Emulator(server));
        });
        Map<String, String> loaded = Maps.transformValues(
                loader.loaded, resource -> plan.redact(Kinds.of(resource).path(resource)));
        List<Loader.Skip> skipped = new ArrayList<>(loader.skipped);
        plan.others().forEach(address -> skipped.add(new Loader.Skip(address, "Drover has no such type.", false)));
        List<String> lines = new ArrayList<>();
        loaded.forEach((address, path) -> lines.add("loaded   " + address + " as " + path));
        loader.standIns.forEach(path -> lines.add("added    " + path + ", a plain stand-in for what the file lacks"));
        skipped.forEach(skip -> lines.add("skipped  " + skip.address() + ": " + skip.reason()));
        lines.add("Loaded %d and skipped %d.".formatted(loaded.size(), skipped.size()));
        output.result(
                ImmutableMap.of("loaded", loaded, "standIns", loader.standIns, "skipped", skipped),
                lines.stream().map(Output::printable).collect(joining("\n")));
        return loader.skipped.isEmpty() ? 0 : 1;
    }

    /** What is there already is brought up to date, so that an import can be repeated. */
    private record Emulator(Connection server) implements Destination {
        @Override
        public List<Zone> zones() {
            return server.resources(Zone.getDefaultInstance()).list("", "");
        }

        @Override
        public void put(Kind<?> kind, Message resource) {
            Resources<Message> api = server.resources(resource.getDefaultInstanceForType());
            try {
                if (api.find(kind.path(resource)).isEmpty()) {
                    api.create(resource);
                } else if (kind.isUpdatable()) {
                    api.update(resource);
                }
            } catch (StatusRuntimeException e) {
                if (Connection.isLost(e)) {
                    throw e;
                }
                throw new Refusal(Refusal.Code.CONDITION_NOT_MET, server.explain(e));
            }
        }
    }
}
