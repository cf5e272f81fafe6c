package dev.drover.cli;

import dev.drover.control.ports.Faults;
import dev.drover.store.PostgresDatabase;
import java.time.InstantSource;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --database}. */
final class DatabaseOption {
    @Option(
            names = "--database",
            paramLabel = "JDBC_URL",
            description =
                    "PostgreSQL, such as jdbc:postgresql://HOST/drover?user=drover. The password comes from ~/.pgpass or PGPASSFILE.")
    private @Nullable String url;

    Optional<String> url() {
        return Optional.ofNullable(url);
    }

    PostgresDatabase open() {
        return open(new Faults(InstantSource.system()));
    }

    PostgresDatabase open(Faults faults) {
        return new PostgresDatabase(url().orElseThrow(() -> new CommandFailure("Give --database JDBC_URL.")), faults);
    }
}
