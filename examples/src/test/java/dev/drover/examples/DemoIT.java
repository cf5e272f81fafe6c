package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DemoIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private List<String> demo(Path terraform) throws IOException {
        Path folder = Files.createDirectory(sandbox.home.resolve("bin"));
        Files.createSymbolicLink(folder.resolve(terraform.getFileName()), terraform);
        sandbox.environment.put("PATH", folder + ":/usr/bin:/bin");
        // A test runner may have been started with SIGINT ignored, which the demo would inherit.
        return Stream.concat(Stream.of("env", "--default-signal=INT"), Sandbox.droverCommand("demo").stream())
                .toList();
    }

    private static void assertNothingIsLeft(String output) {
        Matcher scratch = Pattern.compile("Starting a server in (.*)").matcher(output);
        assertThat(scratch.find()).as(output).isTrue();
        assertThat(Path.of(scratch.group(1))).doesNotExist();
        assertThat(ProcessHandle.allProcesses()
                        .map(process -> process.info().commandLine().orElse("")))
                .noneMatch(line -> line.contains(scratch.group(1)));
        Pattern.compile(":\\d+ +(\\d+)")
                .matcher(output)
                .results()
                .forEach(pid -> assertThat(ProcessHandle.of(Long.parseLong(pid.group(1)))
                                .flatMap(process -> process.info().commandLine()))
                        .isEmpty());
    }

    @Test
    void showsServesReplacesAndCleansUp() throws Exception {
        String output = sandbox.run(demo(Programs.require("tofu"))).ok();
        assertThat(output)
                .contains("local-a=2, local-b=2, local-c=2", "Hello from web-", "The replacement", "3 destroyed");
        assertNothingIsLeft(output);
    }

    @Test
    void cleansUpAfterCtrlC() throws Exception {
        Path log = sandbox.home.resolve("log");
        Process demo = sandbox.start(log, demo(Programs.require("terraform")));
        await().atMost(Duration.ofMinutes(2)).until(() -> Files.readString(log).contains("Per zone"));
        sandbox.run(List.of("sh", "-c", "kill -INT " + demo.pid())).ok();
        assertThat(demo.waitFor()).isNotZero();
        assertNothingIsLeft(Files.readString(log));
    }

    @Test
    void cleansUpAfterAFailure() throws Exception {
        Path failing = Files.writeString(
                sandbox.home.resolve("terraform"),
                "#!/bin/sh\n" + Programs.require("terraform") + " \"$@\" && [ \"$2\" = init ]\n");
        assertThat(failing.toFile().setExecutable(true)).isTrue();
        Sandbox.Result result = sandbox.run(demo(failing));
        assertThat(result.failed()).contains("terraform apply failed");
        assertNothingIsLeft(result.output());
    }
}
