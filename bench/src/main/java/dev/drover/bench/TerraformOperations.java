package dev.drover.bench;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Terraform's commands on every resource type, data source and function at once. */
record TerraformOperations(Timings timings, Workbench bench) {
    void time() throws Exception {
        Path folder = Files.createTempDirectory(bench.home, "config");
        Files.copy(Path.of("bench/src/main/resources/every-type.tf"), folder.resolve("main.tf"));
        List<String> terraform =
                List.of(Workbench.TOOLS.resolve("bin/terraform").toString(), "-chdir=" + folder);
        timings.time("drover provider install", 1, _ -> bench.run("bin/drover", "provider", "install"));
        run(terraform, "init -plugin-dir=" + bench.home.resolve(".terraform.d/plugins"));
        run(terraform, "plan");
        time(terraform, "validate", "validate");
        time(terraform, "plan", "plan");
        time(terraform, "create", "apply -auto-approve");
        time(terraform, "refresh", "plan -detailed-exitcode");
        Path state = Files.writeString(folder.resolve("shown.json"), run(terraform, "show -json"));
        timings.time("drover lint", 1, _ -> bench.run("bin/drover", "lint", state.toString()));
        time(terraform, "update", "apply -auto-approve -var=size=2");
        run(terraform, "state rm drover_compute_region_autoscaler.x");
        time(terraform, "import", "import -var=size=2 drover_compute_region_autoscaler.x tf");
        time(terraform, "destroy", "destroy -auto-approve");
        timings.time("drover import", 1, _ -> bench.run("bin/drover", "import", state.toString()));
    }

    private void time(List<String> terraform, String name, String arguments) throws Exception {
        timings.time("terraform, every type: " + name, 1, _ -> run(terraform, arguments));
    }

    @CanIgnoreReturnValue
    private String run(List<String> terraform, String arguments) throws IOException, InterruptedException {
        return bench.run(Stream.concat(terraform.stream(), Splitter.on(' ').splitToStream(arguments))
                .toArray(String[]::new));
    }
}
