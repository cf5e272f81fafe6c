package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LauncherIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void buildsWhenNeededAndKeepsStandardOutputForTheCommand() throws Exception {
        Programs.require("mvn");
        // Maven needs the user's own home, for its repository and settings.
        sandbox.environment.putAll(System.getenv());
        String drover = Programs.CHECKOUT.resolve("bin/drover").toString();
        String script =
                "\"$0\" --version 2>/dev/null; eval \"$(\"$0\" env --data-dir nowhere 2>/dev/null)\" || echo refused";
        assertThat(sandbox.run(List.of("sh", "-c", script, drover), Duration.ofMinutes(8))
                        .ok())
                .matches("drover \\d+\\.\\d+\\.\\d+\nrefused\n");
    }
}
