package dev.drover.control;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs each story in {@code scenarios/*.txt}. A story starts at a line "== title"; {@link Script} has the commands. The files named {@code real-*} have a real server, and the others an emulator. */
@ExtendWith(AsServer.class)
class ScenariosTest {
    @TestFactory
    Stream<DynamicTest> stories() throws IOException {
        List<DynamicTest> tests = new ArrayList<>();
        for (Path file : MoreFiles.listFiles(Path.of("src/test/resources/scenarios"))) {
            boolean emulated = !file.getFileName().toString().startsWith("real-");
            for (String story : Iterables.skip(Splitter.on("\n== ").split("\n" + Files.readString(file)), 1)) {
                List<String> lines = story.replace("\n    ", " ")
                        .lines()
                        .filter(line -> !line.isBlank() && !line.startsWith("#"))
                        .toList();
                tests.add(DynamicTest.dynamicTest(lines.getFirst(), () -> tell(lines, emulated)));
            }
        }
        return tests.stream();
    }

    private static void tell(List<String> lines, boolean emulated) {
        Script script = new Script(new Rig(emulated, 1));
        for (int i = 1; i < lines.size(); i++) {
            try {
                script.run(lines.get(i));
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError(
                        "%s, step %d, `%s`: %s".formatted(lines.getFirst(), i, lines.get(i), e.getMessage()), e);
            }
        }
    }
}
