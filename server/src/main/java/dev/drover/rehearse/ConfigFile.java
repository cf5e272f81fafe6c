package dev.drover.rehearse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The outline of one file. */
interface ConfigFile {
    List<Item> items();

    /** Without the items that have been removed. */
    String text();

    static boolean isOne(Path file) {
        return file.getFileName().toString().matches("[^.].*\\.((tf|tofu)(\\.json)?|(tf|tofu)test\\.(hcl|json))")
                && Files.isRegularFile(file);
    }

    static ConfigFile read(Path file) throws IOException {
        String text = Files.readString(file);
        return file.toString().endsWith(".json") ? new JsonConfig(text) : new HclConfig(text);
    }
}
