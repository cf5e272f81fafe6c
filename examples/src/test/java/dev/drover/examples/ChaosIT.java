package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;

/** A short chaos run. It judges by deadlines, so no other test runs beside it. */
@Isolated
class ChaosIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void oneStepOfEachKindFailsNoRequestThatItShouldNot() throws Exception {
        Assumptions.assumeTrue(new UnixSystem().getUid() == 0, "Network namespaces need root");
        Programs.require("ip");
        Programs.infra("postgres");
        sandbox.environment.putAll(Map.of(
                "PATH", System.getenv("PATH"),
                "JAVA_HOME", System.getProperty("java.home"),
                "DROVER_BUILD", Programs.CHECKOUT.resolve("server/target").toString()));
        List<String> command = List.of(
                Programs.CHECKOUT.resolve("bin/chaos").toString(),
                "0",
                "1",
                "drain:a",
                "power-off:b",
                "restart:c",
                "kill:leader",
                "cut:leader",
                "freeze:postgres");
        assertThat(sandbox.run(command, Duration.ofMinutes(8)).ok()).contains("6 steps");
    }
}
