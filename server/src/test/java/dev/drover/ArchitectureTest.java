package dev.drover;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPath("target/classes");
    private static final Map<String, List<String>> MAY_USE = Map.ofEntries(
            Map.entry("schedule", List.of()),
            Map.entry("resources", List.of("schedule")),
            Map.entry("engine", List.of("resources")),
            Map.entry("control", List.of("engine")),
            Map.entry("store", List.of("control")),
            Map.entry("drivers", List.of("control", "client")),
            Map.entry("health", List.of("control")),
            Map.entry("signals", List.of("control")),
            Map.entry("hcl", List.of("resources")),
            Map.entry("grpc", List.of("control", "client")),
            Map.entry("http", List.of("control")),
            Map.entry("compute", List.of("http")),
            Map.entry("client", List.of()),
            Map.entry("plan", List.of("hcl")),
            Map.entry("trace", List.of("resources")),
            Map.entry("charts", List.of("resources")),
            Map.entry("console", List.of("http", "hcl", "charts")),
            Map.entry("simulate", List.of("plan", "trace", "drivers", "charts")),
            Map.entry("rehearse", List.of("terraform")),
            Map.entry("terraform", List.of("client", "hcl")));

    private static Stream<String> reachable(String from) {
        return Stream.concat(Stream.of(from), MAY_USE.get(from).stream().flatMap(ArchitectureTest::reachable));
    }

    @Test
    void packagesDependOnlyDownward() {
        for (String from : MAY_USE.keySet()) {
            Set<String> allowed = reachable(from).collect(toSet());
            String[] forbidden = Stream.concat(MAY_USE.keySet().stream(), Stream.of("cli"))
                    .filter(other -> !allowed.contains(other))
                    .map(other -> "dev.drover." + other + "..")
                    .toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAPackage("dev.drover." + from + "..")
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(forbidden)
                    .check(CLASSES);
        }
    }

    @Test
    void everyPackageHasItsPlace() {
        assertThat(CLASSES.stream()
                        .map(type -> Splitter.on('.')
                                .splitToList(type.getPackageName())
                                .get(2))
                        .collect(toSet()))
                .isEqualTo(Sets.union(MAY_USE.keySet(), Set.of("cli")));
    }

    @Test
    void theEngineHasNoInputOutputThreadsClockOrGlobalRandomness() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.drover.engine..", "dev.drover.resources..", "dev.drover.schedule..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "java.nio.file..",
                        "java.nio.channels..",
                        "java.net.http..",
                        "java.sql..",
                        "io.grpc..",
                        "org.slf4j..")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Socket.class, InetAddress.class, java.net.URL.class)
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(
                        Thread.class,
                        Executor.class,
                        CompletableFuture.class,
                        System.class,
                        Random.class,
                        ThreadLocalRandom.class,
                        InstantSource.class)
                .orShould()
                .callMethod(Instant.class, "now")
                .orShould()
                .callMethod(Math.class, "random")
                .check(CLASSES);
    }
}
