package dev.drover.cli;

import com.google.common.base.Splitter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Finds programs on {@code PATH}. */
final class Programs {
    private Programs() {}

    static Optional<Path> terraform() {
        return find("terraform").or(() -> find("tofu"));
    }

    static Optional<Path> find(String name) {
        return Splitter.on(':')
                .omitEmptyStrings()
                .splitToStream(Terminal.get().environment().getOrDefault("PATH", ""))
                .map(folder -> Path.of(folder).resolve(name).toAbsolutePath())
                .filter(Files::isExecutable)
                .findFirst();
    }
}
