package dev.drover.cli;

import static java.util.Objects.requireNonNullElse;

import dev.drover.hcl.Literals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "provider", description = "The Terraform provider.")
final class ProviderCommand {
    private static final String CLI_CONFIG = """
            provider_installation {
              filesystem_mirror {
                path    = %s
                include = ["drover.internal/*/*"]
              }
              direct {
                exclude = ["drover.internal/*/*"]
              }
            }\
            """;

    @Command(name = "install", description = "Lays the provider out as a filesystem mirror.")
    void install(
            @Option(
                            names = "--dir",
                            paramLabel = "MIRROR",
                            description = "By default ~/.terraform.d/plugins, where Terraform and OpenTofu look on"
                                    + " their own.")
                    @Nullable
                    Path dir,
            @Mixin Output output)
            throws IOException, InterruptedException {
        Path home = Path.of(Terminal.get().environment().getOrDefault("HOME", System.getProperty("user.home")));
        Path mirror = requireNonNullElse(dir, home.resolve(".terraform.d/plugins"))
                .toAbsolutePath()
                .normalize();
        ProviderMirror provider = new ProviderMirror(mirror);
        boolean upgrade = provider.hasOtherVersion();
        provider.install();

        List<String> lines = new ArrayList<>(
                List.of("Installed %s %s in %s.".formatted(ProviderMirror.SOURCE, Drover.version(), mirror)));
        if (dir != null || choosesItsOwnSources(home)) {
            lines.add("Run `terraform init -plugin-dir=" + Shell.quote(mirror)
                    + "`, or put this in your CLI configuration (~/.terraformrc):\n");
            lines.add(CLI_CONFIG.formatted(Literals.of(mirror.toString())));
        }
        if (upgrade) {
            lines.add("Where a configuration has used an earlier version, run `terraform init -upgrade`.");
        }
        output.result(
                Map.of("source", ProviderMirror.SOURCE, "version", Drover.version(), "mirror", mirror.toString()),
                String.join("\n", lines));
    }

    /** A provider_installation block turns the default mirrors off. */
    private static boolean choosesItsOwnSources(Path home) throws IOException {
        String named = Terminal.get().environment().getOrDefault("TF_CLI_CONFIG_FILE", "");
        for (Path config : named.isEmpty()
                ? List.of(home.resolve(".terraformrc"), home.resolve(".tofurc"))
                : List.of(Path.of(named))) {
            if (Files.isRegularFile(config) && Files.readString(config).contains("provider_installation")) {
                return true;
            }
        }
        return false;
    }
}
