package dev.drover.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Terraform's commands with Drover's provider and with Google's, against one emulator, and with a {@link RecordedProvider}. */
final class ProviderBench {
    private static final String TERRAFORM =
            Workbench.TOOLS.resolve("bin/terraform").toString();
    private static final List<String> STEPS = List.of("validate", "plan", "apply", "re-plan", "destroy");

    private final Workbench bench;

    private final RecordedProvider recording;

    private ProviderBench(Workbench bench) throws IOException {
        recording = new RecordedProvider(bench.environment);
        this.bench = bench;
    }

    static void run(Workbench bench) throws Exception {
        bench.run("bin/drover", "provider", "install");
        bench.server("--emulate").close();
        bench.loadEnv();
        ProviderBench providers = new ProviderBench(bench);
        providers.compare(new Configuration(1, false), 3, 7);
        providers.compareFirstPlans(7);
        providers.compare(new Configuration(50, false), 1, 5);
        providers.compare(new Configuration(50, true), 0, 3);
        providers.compare(new Configuration(500, false), 0, 1);
    }

    private void compare(Configuration configuration, int warmUps, int runs) throws Exception {
        List<Folder> folders = prepare(configuration);
        ListMultimap<List<Object>, Double> times = ArrayListMultimap.create();
        recording.record(() -> {
            for (String step : STEPS) {
                var _ = folders.getLast().time(step);
            }
        });
        for (int run = -warmUps; run < runs; run++) {
            for (String step : STEPS) {
                for (Folder folder : folders) {
                    double seconds = folder.time(step);
                    if (run >= 0) {
                        times.put(List.of(step, folder), seconds);
                    }
                }
            }
        }
        for (String step : STEPS) {
            List<Double> medians = folders.stream()
                    .map(folder -> Bench.median(times.get(List.of(step, folder))))
                    .toList();
            System.out.printf(
                    "%s, %-8s Drover %6.2f s, Google %6.2f s, ratio %.2f; floor %6.2f s, which Drover exceeds by %.0f%%%n",
                    configuration,
                    step,
                    medians.get(0),
                    medians.get(1),
                    medians.get(0) / medians.get(1),
                    medians.get(2),
                    100 * (medians.get(0) / medians.get(2) - 1));
        }
    }

    private void compareFirstPlans(int runs) throws Exception {
        List<Folder> folders = prepare(new Configuration(1, false));
        List<Double> ours = new ArrayList<>();
        List<Double> theirs = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            theirs.add(folders.get(1).time("plan"));
            bench.endPluginHost();
            ours.add(folders.get(0).time("plan"));
            bench.endPluginHost();
        }
        System.out.printf(
                "First plan, no host running: Drover %.2f s, Google %.2f s, ratio %.2f%n",
                Bench.median(ours), Bench.median(theirs), Bench.median(ours) / Bench.median(theirs));
    }

    /** A folder for each of Drover's provider, Google's, and the recording. */
    private List<Folder> prepare(Configuration configuration) throws IOException, InterruptedException {
        return List.of(
                Folder.of(bench, "drover", "drover.internal/drover/drover", "drover", configuration),
                Folder.of(bench, "google", "hashicorp/google", "google", configuration),
                Folder.of(bench, "drover", RecordedProvider.SOURCE, "floor", configuration));
    }

    record Folder(Workbench bench, Path path, int resources) {
        static Folder of(Workbench bench, String provider, String source, String project, Configuration configuration)
                throws IOException, InterruptedException {
            Path path = Files.createTempDirectory(bench.home, "config");
            Files.writeString(path.resolve("main.tf"), configuration.text(provider, source, project));
            bench.run(
                    TERRAFORM,
                    "-chdir=" + path,
                    "init",
                    "-plugin-dir=" + bench.home.resolve(".terraform.d/plugins"),
                    "-plugin-dir=" + Workbench.TOOLS.resolve("plugins"));
            return new Folder(bench, path, configuration.resources());
        }

        double time(String step) throws Exception {
            String expected = switch (step) {
                case "validate" -> "is valid";
                case "plan" -> resources + " to add";
                case "apply" -> resources + " added";
                case "re-plan" -> "No changes";
                default -> resources + " destroyed";
            };
            List<String> command =
                    new ArrayList<>(List.of(TERRAFORM, "-chdir=" + path, step.replace("re-", ""), "-no-color"));
            if (step.equals("apply") || step.equals("destroy")) {
                command.add("-auto-approve");
            }
            return Bench.seconds(
                    () -> checkState(bench.run(command.toArray(String[]::new)).contains(expected), command));
        }
    }
}
