package dev.drover.examples;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Outside programs. A test whose program is missing is skipped and says so, or fails if {@code CI=true}. */
final class Programs {
    static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();

    private Programs() {}

    /** The filesystem mirror that holds the official Google provider, beside the Terraform that came with it. */
    static Path googleMirror() {
        return require("terraform-provider-google", CHECKOUT.resolve(".tools/test/plugins"));
    }

    /** A mirror with a few providers other than Google's. */
    static Path otherProviders() {
        return require("terraform-provider-vault", CHECKOUT.resolve(".tools/providers/plugins"));
    }

    /** Lets a sandbox's commands find Terraform, and Terraform find the providers with no network. */
    static void offerTerraform(Sandbox sandbox) throws IOException {
        Files.writeString(
                sandbox.home.resolve(".terraformrc"),
                Stream.of(googleMirror(), otherProviders(), sandbox.home.resolve(".terraform.d/plugins"))
                        .map(" filesystem_mirror {\n path = \"%s\"\n }\n"::formatted)
                        .collect(joining("", "provider_installation {\n", "}\n")));
        Files.createDirectories(sandbox.home.resolve(".terraform.d/plugins"));
        sandbox.environment.merge("PATH", ":" + require("terraform").getParent(), String::concat);
    }

    /** One of the scripts that run PostgreSQL or Nomad, with the program that it needs on its PATH. */
    static List<String> local(String program, Object... arguments) {
        Path found = infra(program);
        return Stream.concat(
                        Stream.of(
                                "env",
                                "PATH=" + found.getParent() + ":/usr/bin:/bin",
                                CHECKOUT.resolve("bin/local-" + program).toString()),
                        Stream.of(arguments).map(Object::toString))
                .toList();
    }

    static Path infra(String program) {
        return require(program, CHECKOUT.resolve(".tools/infra/bin").resolve(program));
    }

    static Path oldestTerraform() {
        return require("terraform 1.5", CHECKOUT.resolve(".tools/oldest/bin/terraform"));
    }

    static Path require(String name) {
        return require(
                name,
                Splitter.on(':')
                        .splitToStream(CHECKOUT.resolve(".tools/test/bin") + ":" + System.getenv("PATH"))
                        .map(folder -> Path.of(folder, name))
                        .toArray(Path[]::new));
    }

    private static Path require(String name, Path... candidates) {
        Optional<Path> found = Stream.of(candidates).filter(Files::isExecutable).findFirst();
        if (found.isEmpty()) {
            String test = StackWalker.getInstance()
                    .walk(frames -> frames.filter(frame -> frame.getClassName().endsWith("IT"))
                            .map(frame -> frame.getFileName().replace(".java", ".") + frame.getMethodName())
                            .reduce((_, outer) -> outer)
                            .orElseThrow());
            String message = test + " needs `" + name + "`, which bin/test installs";
            assertThat(System.getenv("CI")).as(message).isNotEqualTo("true");
            System.out.println("SKIPPED: " + message);
            Assumptions.abort(message);
        }
        return found.orElseThrow();
    }
}
