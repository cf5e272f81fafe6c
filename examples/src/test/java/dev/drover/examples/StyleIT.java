package dev.drover.examples;

import com.google.common.io.MoreFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Formats and lints the code that is not Java. */
class StyleIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void scriptsPassShellCheck() throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Programs.require("shellcheck").toString(),
                Programs.CHECKOUT.resolve(".ci/run").toString()));
        MoreFiles.listFiles(Programs.CHECKOUT.resolve("bin")).forEach(script -> command.add(script.toString()));
        try (Stream<Path> examples = Files.walk(Programs.CHECKOUT.resolve("examples"), 2)) {
            examples.map(Path::toString).filter(file -> file.endsWith(".sh")).forEach(command::add);
        }
        sandbox.run(command).ok();
    }

    @Test
    void examplesAreFormatted() throws Exception {
        new Terraform(sandbox, "terraform")
                .run(
                        "fmt",
                        "-check",
                        "-diff",
                        "-recursive",
                        Programs.CHECKOUT.resolve("examples").toString())
                .ok();
    }
}
