package dev.drover;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.drover.hcl.Value;
import dev.drover.terraform.DroverPlugin;
import dev.drover.terraform.protocol.Plugin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs Jazzer on {@link Fuzzing}: a fixed number of inputs from a fixed seed, or with {@code -DfuzzSeconds} for that long. */
class FuzzingTest {
    @TempDir
    Path folder;

    @Test
    void aNumberTooLargeForADoubleIsRefused() {
        try (DroverPlugin plugin = new DroverPlugin(Map.of())) {
            Plugin.ResourceType type = plugin.resources().get("drover_compute_autoscaler");
            Value config = type.schema()
                    .type()
                    .conform(
                            Value.ofJson(
                                    JsonParser.parseString(
                                            "{name: 'a', target: 'g', autoscaling_policy: [{max_replicas: 1, metric: [{name: 'm', target: 1e400}]}]}")));

            assertThat(type.validate(config))
                    .anyMatch(complaint -> complaint.detail().contains("Write a smaller number"));
        }
    }

    @Test
    void noInputBreaksADecoder() throws IOException, InterruptedException {
        Path corpus = Files.createDirectory(folder.resolve("corpus"));
        for (int decoder = 0; decoder < Fuzzing.SEEDS.size(); decoder++) {
            for (String seed : Fuzzing.SEEDS.get(decoder)) {
                Files.writeString(Files.createTempFile(corpus, "seed", ""), (char) decoder + seed);
            }
        }
        Integer seconds = Integer.getInteger("fuzzSeconds");
        List<String> command = new ArrayList<>(List.of(
                System.getProperty("java.home") + "/bin/java",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-cp",
                System.getProperty("java.class.path"),
                "com.code_intelligence.jazzer.Jazzer",
                "--target_class=" + Fuzzing.class.getName(),
                "--instrumentation_includes=dev.drover.schedule.**:dev.drover.compute.**:dev.drover.hcl.**:dev.drover.resources.**:dev.drover.terraform.**",
                "--keep_going=10",
                "-timeout=20",
                "-max_len=1000",
                corpus.toString()));
        command.addAll(seconds == null ? List.of("-seed=1", "-runs=10000") : List.of("-max_total_time=" + seconds));

        Process jazzer = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        List<String> said = jazzer.inputReader()
                .lines()
                .filter(line -> !line.startsWith("#") && !line.startsWith("INFO: Instrumented"))
                .toList();

        assertThat(jazzer.waitFor()).as(String.join("\n", said)).isZero();
        assertThat(said)
                .noneMatch(line -> line.startsWith("== Java Exception"))
                .anyMatch(line -> line.startsWith("Done "));
        said.stream().filter(line -> line.startsWith("Done ")).forEach(System.out::println);
    }
}
