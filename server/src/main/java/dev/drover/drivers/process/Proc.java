package dev.drover.drivers.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.sun.security.auth.module.UnixSystem;
import java.io.File;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads one process's files in /proc. A process is taken for gone only on proof: any other error is thrown. */
final class Proc {
    static final Path ROOT = Path.of("/proc");
    static final long OWN_UID = new UnixSystem().getUid();

    private Proc() {}

    static Path path(long pid, String file) {
        return ROOT.resolve(pid + "/" + file);
    }

    /** One character for each byte. Empty if the process has gone, or is not ours to read. */
    static String read(long pid, String file) throws IOException {
        try {
            return Files.readString(path(pid, file), ISO_8859_1);
        } catch (NoSuchFileException | AccessDeniedException _) {
            return "";
        } catch (IOException e) {
            // A process that ends while it is read gives ESRCH, which Java shows only in the message.
            if (String.valueOf(e.getMessage()).endsWith("No such process") || Files.notExists(path(pid, ""))) {
                return "";
            }
            throw e;
        }
    }

    static List<String> arguments(long pid) throws IOException {
        return texts(read(pid, "cmdline"));
    }

    /** The variables with which it was started. */
    static Map<String, String> variables(long pid) throws IOException {
        Map<String, String> variables = new HashMap<>();
        for (String entry : texts(read(pid, "environ"))) {
            List<String> parts = Splitter.on('=').limit(2).splitToList(entry);
            variables.put(parts.getFirst(), parts.getLast());
        }
        return variables;
    }

    private static List<String> texts(String bytes) {
        return Splitter.on('\0').splitToList(new String(bytes.getBytes(ISO_8859_1), UTF_8));
    }

    /** What its descriptors lead to, such as {@code pipe:[4711]}. */
    static Set<Path> openFiles(long pid) throws IOException {
        Set<Path> files = new HashSet<>();
        for (File descriptor : requireNonNullElse(path(pid, "fd").toFile().listFiles(), new File[0])) {
            try {
                files.add(Files.readSymbolicLink(descriptor.toPath()));
            } catch (NoSuchFileException | AccessDeniedException _) {
                // It has been closed since the listing.
            }
        }
        return files;
    }

    /** Any user can give a process any arguments, so only those of our own user are believed. */
    static boolean isOwn(long pid) throws IOException {
        return read(pid, "status").contains("\nUid:\t" + OWN_UID + "\t" + OWN_UID + "\t");
    }
}
