package dev.drover.drivers;

import dev.drover.control.ports.Driver;
import dev.drover.v1.Zone;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Reads the files that a template's {@code secret_env} names. */
public final class SecretFiles {
    private final Path root;

    public SecretFiles(Path root) {
        this.root = root;
    }

    /** The values by variable, without the line end that editors add. */
    public Map<String, String> read(Driver.Launch launch) throws IOException {
        Zone zone = launch.zone();
        Path folder = zone.hasSecretsDir() ? Path.of(zone.getSecretsDir()) : root.resolve(zone.getName());
        Map<String, String> values = new HashMap<>();
        for (Map.Entry<String, String> secret :
                launch.properties().getSecretEnvMap().entrySet()) {
            Path file = folder.resolve(secret.getValue());
            String value;
            try {
                value = Files.readString(file).replaceFirst("\\r?\\n\\z", "");
            } catch (IOException e) {
                throw new IOException(
                        "secret_env %s needs the text file %s, which cannot be read (%s). Create it, readable by the server"
                                .formatted(secret.getKey(), file, e.getClass().getSimpleName()),
                        e);
            }
            if (value.contains("\0")) {
                throw new IOException(
                        "the secret file " + file + " holds a NUL character, which no variable can. Encode it");
            }
            values.put(secret.getKey(), value);
        }
        return values;
    }

    /** Output as it may be stored and shown. */
    public String redact(String output, Driver.Launch launch) {
        try {
            String redacted = output;
            for (String line : read(launch).values().stream()
                    .flatMap(String::lines)
                    .filter(each -> !each.isBlank())
                    .toList()) {
                redacted = redacted.replace(line, "(secret)");
            }
            return redacted;
        } catch (IOException _) {
            return "";
        }
    }
}
