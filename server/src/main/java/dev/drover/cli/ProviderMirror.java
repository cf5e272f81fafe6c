package dev.drover.cli;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.drover.shim.Shim;
import dev.drover.terraform.PluginHost;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/**
 * The provider's files in a filesystem mirror. Terraform hashes the version's folder at every command and records the
 * hash in lock files, so that folder holds one tiny script which is the same on every machine and in every build. The
 * jars and the path to Java lie beside it, in {@code runtime}.
 */
final class ProviderMirror {
    static final String SOURCE = "drover.internal/drover/drover";

    private static final String SHIM_CLASS = Shim.class.getName();
    private static final int BUILD_ID_LENGTH = 12;
    private static final String JVM_OPTIONS = "-Xlog:disable -XX:-UsePerfData -XX:+UseSerialGC -XX:TieredStopAtLevel=1";
    private static final String ENTRY = """
            #!/bin/sh
            . "${0%/*}/../../runtime/launch"
            """;
    private static final String LAUNCH = """
            %s
            if [ ! -x "$java" ]; then
              echo "The Drover provider needs Java 25, which is no longer at $java. Run 'drover provider install' again."
              exit 1
            fi
            # Terraform takes the first line of output for the handshake, so the JVM must print nothing.
            unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
            export LC_ALL=C.UTF-8
            # After Ctrl-C, Terraform still collects results.
            trap '' INT
            set -- %s
            exec "$java" "$@" -Xint -Djdk.reflect.useNativeAccessorOnly=true -XX:AOTCache="$build/shim.aot" -Ddrover.parent=$PPID \\
              -cp "$build/shim.jar" %s "${build##*/}" \\
              "$java" "$@" -Xms64m --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow \\
              -Dio.grpc.netty.shaded.io.netty.transport.noNative=true \\
              -XX:AOTCache="$build/drover.aot" -cp "$build/drover.jar" %s
            """;

    private final Path provider;

    ProviderMirror(Path mirror) {
        provider = mirror.resolve(SOURCE);
    }

    boolean hasOtherVersion() throws IOException {
        return Files.isDirectory(provider)
                && MoreFiles.listFiles(provider).stream()
                        .map(folder -> folder.getFileName().toString())
                        .anyMatch(name -> !name.equals("runtime") && !name.equals(Drover.version()));
    }

    static Path jar() {
        return Path.of(URI.create(
                Drover.class.getProtectionDomain().getCodeSource().getLocation().toString()));
    }

    /** Keeps an upgraded provider away from a host of the build before. */
    static String buildId() throws IOException {
        return MoreFiles.asByteSource(jar()).hash(Hashing.sha256()).toString().substring(0, BUILD_ID_LENGTH);
    }

    static String platform() {
        return "linux_" + (System.getProperty("os.arch").equals("aarch64") ? "arm64" : System.getProperty("os.arch"));
    }

    static String executable() {
        return "terraform-provider-drover_v" + Drover.version();
    }

    /** @param opening shell lines that set {@code java}, and {@code build} to the jars' folder, which is named by its id */
    static String launchScript(String opening) {
        return LAUNCH.formatted(opening, JVM_OPTIONS, SHIM_CLASS, PluginHost.class.getName());
    }

    void install() throws IOException, InterruptedException {
        Path jar = jar();
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        String id = buildId();
        Path runtime = Files.createDirectories(provider.resolve("runtime"));
        Path build = runtime.resolve(id);
        if (!Files.isDirectory(build)) {
            Path draft = PrivateFiles.folder(Files.createTempDirectory(runtime, ".draft"), "rwxr-xr-x");
            // The cache is valid only for a jar with the same modification time.
            Files.copy(jar, draft.resolve("drover.jar"), StandardCopyOption.COPY_ATTRIBUTES);
            if (Files.exists(jar.resolveSibling("drover.aot"))) {
                Files.copy(jar.resolveSibling("drover.aot"), draft.resolve("drover.aot"));
            }
            writeShim(draft.resolve("shim.jar"));
            Files.move(draft, build, StandardCopyOption.ATOMIC_MOVE);
            cacheShimClasses(java, build);
        }
        PrivateFiles.write(
                runtime.resolve("launch"),
                launchScript("# Written by `drover provider install`.\njava=" + Shell.quote(java) + "\nbuild="
                        + Shell.quote(build)),
                "rw-r--r--");
        Path platform =
                Files.createDirectories(provider.resolve(Drover.version()).resolve(platform()));
        PrivateFiles.write(platform.resolve(executable()), ENTRY, "rwxr-xr-x");
        // A host that still runs an earlier build has its jar open, and keeps it that way.
        for (Path earlier : MoreFiles.listFiles(runtime)) {
            if (Files.isDirectory(earlier)
                    && !earlier.equals(build)
                    && !earlier.getFileName().toString().startsWith(".")) {
                MoreFiles.deleteRecursively(earlier);
            }
        }
    }

    /** Runs the shim once, against a host that exits at once. Without the cache it only starts more slowly. */
    private static void cacheShimClasses(Path java, Path build) throws IOException, InterruptedException {
        List<String> command =
                new ArrayList<>(List.of(java.toString(), "-XX:AOTCacheOutput=" + build.resolve("shim.aot")));
        command.addAll(Splitter.on(' ').splitToList(JVM_OPTIONS));
        // The mirror may be shared with a machine whose CPU lacks instructions that this one has.
        command.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:-AOTAdapterCaching"));
        command.addAll(List.of("-cp", build.resolve("shim.jar").toString(), SHIM_CLASS, "training", "true"));
        ProcessBuilder training =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.DISCARD);
        training.environment().keySet().retainAll(Set.of("PATH", "LC_ALL", "XDG_RUNTIME_DIR"));
        training.environment().putAll(Map.of("TF_PLUGIN_MAGIC_COOKIE", Shim.COOKIE, "PLUGIN_CLIENT_CERT", ""));
        training.start().waitFor();
    }

    /** A jar of its own, because merely opening the large one would slow every launch. */
    static void writeShim(Path jar) throws IOException {
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            for (String name : List.of("Shim", "HostLink", "HostLink$Conversation")) {
                String entry = "dev/drover/shim/" + name + ".class";
                out.putNextEntry(new JarEntry(entry));
                com.google.common.io.Resources.copy(com.google.common.io.Resources.getResource(entry), out);
            }
        }
    }
}
