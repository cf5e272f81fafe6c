package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ModulesIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void eachModulePassesItsOwnTestsAndTheClientExampleRuns() throws Exception {
        Terraform terraform = new Terraform(sandbox, "terraform");
        sandbox.startServer("--emulate", "--now=2027-03-15T06:10:00Z");
        sandbox.drover("provider", "install").ok();
        for (Path module : MoreFiles.listFiles(Programs.CHECKOUT.resolve("examples/modules"))) {
            sandbox.run(List.of("cp", "-r", module.toString(), ".")).ok();
            terraform.run("-chdir=" + module.getFileName(), "init").ok();
            assertThat(terraform.run("-chdir=" + module.getFileName(), "test").ok())
                    .containsPattern("[1-9] passed, 0 failed");
        }

        terraform
                .run(
                        "-chdir=batch-pool",
                        "apply",
                        "-auto-approve",
                        "-var=name=pool",
                        "-var=region=us-east1",
                        "-var=size=1",
                        "-var=command=[\"true\"]")
                .ok();
        sandbox.loadEnv();
        String output = sandbox.run(List.of(
                        Sandbox.JAVA,
                        "-cp",
                        Programs.CHECKOUT.resolve("server/target/drover.jar").toString(),
                        Programs.CHECKOUT
                                .resolve("examples/src/main/java/dev/drover/sample/ResizeGroup.java")
                                .toString(),
                        "projects/default/regions/us-east1/instanceGroupManagers/pool",
                        "3"))
                .ok();
        assertThat(output).contains("pool is stable at 3");
        assertThat(output.lines().filter(line -> line.startsWith("pool-"))).hasSize(3);
    }
}
