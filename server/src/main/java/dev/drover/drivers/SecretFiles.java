package dev.drover.drivers;

import dev.drover.control.ports.Driver;
import dev.drover.v1.Zone;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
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
            } catch (CharacterCodingException e) {
                throw new IOException("the secret file " + file + " is not UTF-8 text. Encode it, as with base64", e);
            } catch (IOException e) {
                throw new IOException(
                        "secret_env %s needs the text file %s, which %s. Create it, readable by the server"
                                .formatted(
                                        secret.getKey(),
                                        file,
                                        Files.notExists(file) ? "does not exist" : "cannot be read"),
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

    /** Hides what the files hold now, if they can be read. */
    public String redact(String output, Driver.Launch launch) {
        try {
            return new SecretMask(read(launch).values()).apply(output);
        } catch (IOException _) {
            return output;
        }
    }
}
