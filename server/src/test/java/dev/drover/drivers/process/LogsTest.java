package dev.drover.drivers.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogsTest {
    private static final Instant NOW = Instant.parse("2027-03-01T12:00:00Z");

    @TempDir
    Path root;

    @Test
    void aSecretIsMaskedHoweverTheOutputIsCut() {
        Random random = new Random(1);
        for (int round = 0; round < 50; round++) {
            String output = ("x".repeat(random.nextInt(40)) + "hunter2").repeat(5000) + "\n";
            LogLines lines = new LogLines(List.of("hunter2"));
            StringBuilder log = new StringBuilder();
            Splitter.fixedLength(1 + random.nextInt(9000))
                    .split(output)
                    .forEach(part -> log.append(lines.add(part, NOW)));

            assertThat(LogLines.withoutTimes(log.toString()).replace("\n", ""))
                    .isEqualTo(output.strip().replace("hunter2", "(secret)"));
        }
    }

    @Test
    void aDeletedInstancesLogStaysForADay() throws IOException {
        Path log = deleted("web.1", 100, NOW);
        new LogFiles(root).sweep(NOW.plus(Duration.ofHours(23)));
        assertThat(log).exists();
        new LogFiles(root).sweep(NOW.plus(Duration.ofHours(25)));
        assertThat(log).doesNotExist();
    }

    @Test
    void theTotalHoldsAndDeletedInstancesGiveWayFirst() throws IOException {
        int cap = 1 << 20;
        Path gone = deleted("web.0", cap / 2, Instant.now());
        LogFiles files = new LogFiles(root, cap);
        byte[] line = ("x".repeat(4999) + "\n").getBytes(UTF_8);
        for (int instance = 1; instance <= 20; instance++) {
            Path log = Files.createDirectory(root.resolve("web." + instance)).resolve("output.log");
            for (int i = 0; i < 100; i++) {
                files.append(log, line);
                try (Stream<Path> all = Files.walk(root)) {
                    assertThat(all.filter(Files::isRegularFile)
                                    .mapToLong(file -> file.toFile().length())
                                    .sum())
                            .isLessThanOrEqualTo(cap);
                }
            }
            assertThat(log).isNotEmptyFile();
        }
        assertThat(gone).doesNotExist();
    }

    private Path deleted(String name, int bytes, Instant at) throws IOException {
        Path log =
                Files.write(Files.createDirectories(LogFiles.ofDeleted(root)).resolve(name + ".log"), new byte[bytes]);
        return Files.setLastModifiedTime(log, FileTime.from(at));
    }
}
