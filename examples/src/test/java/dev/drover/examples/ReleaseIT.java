package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReleaseIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void theArchiveAndTheProvidersZipWorkWithNoJava() throws Exception {
        Programs.require("mvn");
        Path terraform = Programs.require("terraform");
        Map<String, String> bare = new HashMap<>(sandbox.environment);
        // Maven needs the user's own home, for its repository and settings.
        sandbox.environment.putAll(System.getenv());
        Path mirror = sandbox.home.resolve("a mirror");
        Path dist = mirror.resolve("drover.internal/drover/drover");
        sandbox.run(
                        List.of(Programs.CHECKOUT.resolve("bin/release").toString(), dist.toString()),
                        Duration.ofMinutes(8))
                .ok();
        sandbox.environment.clear();
        sandbox.environment.putAll(bare);
        sandbox.run(List.of(
                        "sh",
                        "-c",
                        "cd \"$0\" && sha256sum -c ./*SHA256SUMS ./*.sha256 && tar -C ~ -xf ./*.tar.gz && mv ~/drover-*-linux-* ~/'my drover'",
                        dist.toString()))
                .ok();

        Path tools = Files.createDirectory(sandbox.home.resolve("tools"));
        Files.createSymbolicLink(tools.resolve("terraform"), terraform);
        for (Path program : MoreFiles.listFiles(Path.of("/usr/bin"))) {
            if (!program.getFileName().toString().matches("java.*|terraform")) {
                Files.createSymbolicLink(tools.resolve(program.getFileName()), program);
            }
        }
        sandbox.environment.put("PATH", tools.toString());
        assertThat(sandbox.run(List.of(
                                sandbox.home.resolve("my drover/bin/drover").toString(), "demo"))
                        .ok())
                .contains("The replacement", "3 destroyed");

        sandbox.environment.put("DROVER_PLUGIN_HOST", "off");
        Files.writeString(sandbox.home.resolve("main.tf"), Terraform.example("office-hours"));
        sandbox.run(List.of(terraform.toString(), "init", "-plugin-dir=" + mirror))
                .ok();
        assertThat(sandbox.run(List.of(terraform.toString(), "plan")).ok()).contains("3 to add");
    }
}
