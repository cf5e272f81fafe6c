package dev.drover.cli;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;

/** Writes the provider as a registry holds it: a zip with this Java runtime inside, a manifest and checksums. */
public final class ProviderPackage {
    private static final String OPENING = """
        #!/bin/sh
        here=$(cd "${0%/*}" && pwd -P)
        java=$here/runtime/bin/java
        build=$here/""";

    private ProviderPackage() {}

    /** Takes the folder to write to. */
    public static void main(String[] args) throws IOException {
        String stem = "terraform-provider-drover_" + Drover.version() + "_";
        Path zip = Path.of(args[0], stem + ProviderMirror.platform() + ".zip");
        Files.deleteIfExists(zip);
        try (FileSystem archive =
                FileSystems.newFileSystem(zip, Map.of("create", "true", "enablePosixFileAttributes", "true"))) {
            fill(archive.getPath("/"));
        }
        Path manifest = Files.writeString(
                zip.resolveSibling(stem + "manifest.json"),
                "{\"version\": 1, \"metadata\": {\"protocol_versions\": [\"6.0\"]}}\n");
        StringBuilder sums = new StringBuilder();
        for (Path file : List.of(zip, manifest)) {
            sums.append(MoreFiles.asByteSource(file).hash(Hashing.sha256()))
                    .append("  ")
                    .append(file.getFileName())
                    .append('\n');
        }
        Files.writeString(zip.resolveSibling(stem + "SHA256SUMS"), sums);
    }

    private static void fill(Path root) throws IOException {
        String id = ProviderMirror.buildId();
        permit(
                Files.writeString(root.resolve(ProviderMirror.executable()), ProviderMirror.launchScript(OPENING + id)),
                true);
        Path build = Files.createDirectory(root.resolve(id));
        permit(build, true);
        permit(Files.copy(ProviderMirror.jar(), build.resolve("drover.jar")), false);
        ProviderMirror.writeShim(build.resolve("shim.jar"));
        permit(build.resolve("shim.jar"), false);
        Path runtime = Path.of(System.getProperty("java.home"));
        for (Path file : MoreFiles.fileTraverser().depthFirstPreOrder(runtime)) {
            permit(Files.copy(file, root.resolve("runtime/" + runtime.relativize(file))), Files.isExecutable(file));
        }
    }

    private static void permit(Path entry, boolean executable) throws IOException {
        Files.setPosixFilePermissions(entry, PosixFilePermissions.fromString(executable ? "rwxr-xr-x" : "rw-r--r--"));
    }
}
