package dev.drover.rehearse;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds the providers that {@code terraform init} has put into a folder. */
final class InstalledProviders {
    /** Host, namespace, type, version, platform, program. */
    private static final int DEPTH = 6;

    private InstalledProviders() {}

    /** Each one's program, by its full source. Of several versions it is the lock file's. */
    static Map<String, Path> in(Path root) throws IOException {
        Path folder = root.resolve(".terraform/providers");
        Path lock = root.resolve(".terraform.lock.hcl");
        Map<String, Path> programs = new TreeMap<>();
        if (!Files.isDirectory(folder)) {
            return programs;
        }
        Set<String> locked = new HclConfig(Files.exists(lock) ? Files.readString(lock) : "")
                .items().stream()
                        .map(provider -> provider.label() + "/"
                                + provider.literal("version").orElse(""))
                        .collect(toSet());
        try (Stream<Path> files = Files.walk(folder, DEPTH, FileVisitOption.FOLLOW_LINKS)) {
            files.map(folder::relativize)
                    .filter(file -> file.getNameCount() == DEPTH
                            && file.getName(4).toString().startsWith("linux_")
                            && file.getName(5).toString().startsWith("terraform-provider-")
                            && Files.isExecutable(folder.resolve(file)))
                    .sorted(comparing((Path file) ->
                                    locked.contains(file.subpath(0, 4).toString()))
                            .thenComparing(Path::toString))
                    .forEachOrdered(file -> programs.put(file.subpath(0, 3).toString(), folder.resolve(file)));
        }
        return programs;
    }
}
