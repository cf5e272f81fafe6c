package dev.drover.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.sun.security.auth.module.UnixSystem;
import dev.drover.client.Connection;
import dev.drover.drivers.process.Access;
import dev.drover.resources.Endpoints;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.Zone;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import picocli.CommandLine.Command;

@Command(name = "demo", description = "Runs a group of web servers with Terraform, kills one, and cleans up.")
final class DemoCommand implements Callable<Integer> {
    private static final String GROUP = "projects/default/regions/local/instanceGroupManagers/web";
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    @Override
    public Integer call() throws IOException, InterruptedException {
        Path terraform = Programs.terraform()
                .orElseThrow(() ->
                        new CommandFailure("The demo needs Terraform or OpenTofu. Put `terraform` or `tofu` on PATH."));
        try (DemoScratch scratch = new DemoScratch(terraform)) {
            Runtime.getRuntime().addShutdownHook(new Thread(scratch::close));
            step("Starting a server in " + scratch.root());
            try (Connection server = scratch.startServer()) {
                try {
                    show(scratch, server, terraform.getFileName().toString());
                } catch (StatusRuntimeException e) {
                    throw new CommandFailure(server.explain(e));
                }
            }
        }
        step("Done: no process or file is left. The configuration is examples/web/main.tf.");
        return 0;
    }

    private static void show(DemoScratch scratch, Connection server, String terraform)
            throws IOException, InterruptedException {
        Path java = Path.of(System.getProperty("java.home"));
        if (new UnixSystem().getUid() == 0 && !(Access.isOpenToAll(java) && Access.isOpenToAll(scratch.root()))) {
            Terminal.get()
                    .out()
                    .println("Other users cannot reach the JDK or that folder, so the web servers will run as root.");
            var zones = server.resources(Zone.getDefaultInstance());
            zones.list("", "")
                    .forEach(zone ->
                            zones.update(zone.toBuilder().setRunAs("root").build()));
        }
        step(terraform + " apply: a regional group, and a schedule that is active now and asks for 6 web servers");
        scratch.terraform("init", "-plugin-dir=" + scratch.root().resolve("mirror"));
        printSummary(scratch.terraform("apply", "-auto-approve"));
        List<ManagedInstance> instances = awaitServing(server, _ -> true);

        ManagedInstance victim = instances.getFirst();
        step("GET " + address(victim));
        Terminal.get()
                .out()
                .println(fetch(victim).orElseThrow(() -> new CommandFailure(victim.getName() + " stopped answering.")));

        long pid = victim.getEndpoint().getPid();
        step("Killing " + victim.getName() + " (pid " + pid + "), which Drover replaces in the same zone");
        ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly);
        ManagedInstance replacement = awaitServing(
                        server, instance -> instance.getEndpoint().getPid() != pid)
                .getFirst();
        Terminal.get()
                .out()
                .println("The replacement, pid " + replacement.getEndpoint().getPid() + ", says: "
                        + fetch(replacement).orElse("nothing"));

        step(terraform + " destroy");
        printSummary(scratch.terraform("destroy", "-auto-approve"));
    }

    private static List<ManagedInstance> awaitServing(Connection server, Predicate<ManagedInstance> wanted)
            throws InterruptedException {
        long began = System.nanoTime();
        while (true) {
            List<ManagedInstance> instances = GroupsCommand.byZone(server.instancesOf(GROUP));
            boolean ready = !instances.isEmpty()
                    && instances.stream()
                            .allMatch(instance -> instance.getCurrentAction() == InstanceAction.Value.NONE
                                    && wanted.test(instance)
                                    && fetch(instance).isPresent());
            if (ready || System.nanoTime() - began > PATIENCE.toNanos()) {
                Terminal.get().out().println(Output.table(instances, GroupsCommand.INSTANCE_COLUMNS));
                if (!ready) {
                    throw new CommandFailure(
                            "The web servers did not all answer within " + PATIENCE.toSeconds() + " s.");
                }
                Terminal.get()
                        .out()
                        .println("Per zone: "
                                + instances.stream()
                                        .collect(groupingBy(ManagedInstance::getZone, TreeMap::new, counting())));
                return instances;
            }
            Thread.sleep(100);
        }
    }

    private static URI address(ManagedInstance instance) {
        return URI.create("http://" + Endpoints.address(instance.getEndpoint()) + "/");
    }

    private static Optional<String> fetch(ManagedInstance instance) {
        try (InputStream page =
                address(instance).toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
            return Optional.of(new String(page.readAllBytes(), UTF_8).strip());
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    private static void printSummary(String output) {
        output.lines()
                .filter(line -> line.contains("complete"))
                .forEach(Terminal.get().out()::println);
    }

    private static void step(String text) {
        Terminal.get().out().println("\n==> " + text);
    }
}
