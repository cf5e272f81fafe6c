package dev.drover.store;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.sqlite.SQLiteJDBCLoader;
import org.sqlite.util.LibraryLoaderUtil;

/** SQLite's native library. A build puts it beside the jar, since the temporary folder may be full or may run nothing. */
public final class SqliteLibrary {
    private SqliteLibrary() {}

    private static Path folder() {
        Path jar = Path.of(Splitter.on(':')
                .splitToList(System.getProperty("java.class.path"))
                .getFirst());
        return jar.toAbsolutePath().resolveSibling("sqlite-" + SQLiteJDBCLoader.getVersion());
    }

    /** If it is not there, the JDBC driver unpacks its own copy. */
    static void locate() {
        System.setProperty("org.sqlite.lib.path", folder().toString());
    }

    /** Unpacks it. */
    public static void main(String[] args) throws IOException {
        String name = LibraryLoaderUtil.getNativeLibName();
        try (InputStream library = requireNonNull(
                SqliteLibrary.class.getResourceAsStream(LibraryLoaderUtil.getNativeLibResourcePath() + "/" + name))) {
            Files.copy(library, Files.createDirectories(folder()).resolve(name), StandardCopyOption.REPLACE_EXISTING);
        }
    }
}
