package dev.drover.cli;

import static java.util.Objects.requireNonNull;

import dev.drover.client.DataDir;
import dev.drover.control.ports.Store;
import dev.drover.control.ports.StoreException;
import dev.drover.control.state.Fleet;
import dev.drover.control.state.Footprint;
import dev.drover.control.state.History;
import dev.drover.store.PostgresDatabase;
import dev.drover.store.SqliteStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "database",
        description = "Backs up, restores and moves a store.",
        footer = "%nExample: drover database backup /backups/drover.db")
final class DatabaseCommand {
    @Command(name = "backup", description = "Writes a consistent copy of a SQLite store, also while its server runs.")
    void backup(@Parameters(paramLabel = "FILE") Path file, @Mixin LocalServer local, @Mixin Output output)
            throws IOException {
        if (Files.exists(file)) {
            throw new CommandFailure(file + " exists. Give a new file.");
        }
        if (!Files.isDirectory(file.toAbsolutePath().resolveSibling("."))) {
            throw new CommandFailure("The folder of " + file + " does not exist. Create it, or give another file.");
        }
        DataDir dir = local.find();
        if (dir.usesPostgres()) {
            throw new CommandFailure("The store of " + dir.root() + " is in PostgreSQL. Back it up with pg_dump.");
        }
        Files.move(draftOf(existing(dir.sqliteFile()), file), file);
        output.result(Map.of("file", file.toString()), "Wrote " + file + ".");
    }

    @Command(
            name = "restore",
            description = "Makes a backup the SQLite store of a stopped server. What it replaces is kept beside it.")
    void restore(@Parameters(paramLabel = "FILE") Path file, @Mixin LocalServer local, @Mixin Output output)
            throws IOException {
        try (ServerFiles files = new ServerFiles(local.find())) {
            Path store = files.sqliteFile();
            Path draft = draftOf(existing(file), store);
            try {
                int rows = rowsOf(draft).size();
                try (Store backup = new SqliteStore(draft)) {
                    if (files.hasUsedAnotherStore(Fleet.storeId(backup::load))) {
                        throw new CommandFailure(file + " is not a backup of the store that " + files.dir.root()
                                + " has used. Give another file, or first delete " + files.dir.storeIdFile()
                                + " to use this one all the same.");
                    }
                }
                Path replaced = Files.createTempDirectory(requireNonNull(store.getParent()), "replaced-");
                // With its log, which SQLite would otherwise play into the restored file.
                for (Path part : SqliteStore.files(store)) {
                    if (Files.exists(part)) {
                        Files.move(part, replaced.resolve(part.getFileName()));
                    }
                }
                Files.move(draft, store);

                output.result(
                        Map.of("rows", rows, "replaced", replaced.toString()),
                        "Restored " + rows + " rows. What was there is in " + replaced
                                + (Files.exists(files.dir.revokedTokens())
                                        ? "."
                                        : ". This data directory has no record of the tokens that were revoked since the backup. Copy the old server's file `revoked-tokens` here before you start the server, or check `drover tokens list`."));
            } finally {
                for (Path part : SqliteStore.files(draft)) {
                    Files.deleteIfExists(part);
                }
            }
        }
    }

    @Command(
            name = "copy",
            description =
                    "Copies a stopped server's SQLite store into an empty PostgreSQL database, which it uses from then on.")
    void copy(@Mixin DatabaseOption database, @Mixin LocalServer local, @Mixin Output output) throws IOException {
        try (ServerFiles files = new ServerFiles(local.find())) {
            List<Store.Write> rows = rowsOf(existing(files.sqliteFile()));
            try (PostgresDatabase target = database.open()) {
                if (!(target.stand(new PostgresDatabase.Address("", ""))
                        instanceof PostgresDatabase.Leading(Store store))) {
                    throw new CommandFailure("A server is using that database. Give an empty one.");
                }
                try (store) {
                    if (!rowsOf(store).isEmpty()) {
                        throw new CommandFailure("That database already holds a store. Give an empty one.");
                    }
                    store.commit(rows);
                }
            }
            files.markAsUsingPostgres();
            output.result(
                    Map.of("rows", rows.size()),
                    "Copied " + rows.size() + " rows. Start the server with --database from now on.");
        }
    }

    @Command(name = "servers", description = "Lists the servers whose own tokens a PostgreSQL store accepts.")
    void servers(
            @Option(
                            names = "--forget",
                            paramLabel = "HOST",
                            description = "Revokes a retired server's token and its read token, whoever uses them.")
                    @Nullable
                    String forgotten,
            @Mixin DatabaseOption database,
            @Mixin Output output) {
        try (PostgresDatabase shared = database.open()) {
            if (forgotten != null && !shared.forget(forgotten)) {
                throw new CommandFailure(
                        CommandFailure.NOT_FOUND,
                        "There is no server '" + forgotten + "'. Leave out --forget to see them.");
            }
            output.records(
                    shared.members().stream()
                            .map(member -> member.owner().host())
                            .toList(),
                    List.of(new Output.Column<>("HOST", host -> host)));
        }
    }

    private static Path existing(Path file) {
        if (!Files.isRegularFile(file)) {
            throw new CommandFailure("There is no store at " + file + ". Give the right file, or --data-dir.");
        }
        return file;
    }

    /** A private copy, beside where it is to go. */
    private static Path draftOf(Path database, Path destination) throws IOException {
        Path draft =
                Files.createTempFile(requireNonNull(destination.toAbsolutePath().getParent()), ".draft", "");
        try {
            SqliteStore.backUp(database, draft);
            return draft;
        } catch (StoreException e) {
            Files.delete(draft);
            throw e;
        }
    }

    private static List<Store.Write> rowsOf(Path file) {
        try (Store store = new SqliteStore(file)) {
            List<Store.Write> rows = rowsOf(store);
            if (rows.isEmpty()) {
                throw new CommandFailure(
                        "The file is empty, or holds no store. Give one that a server or `drover database backup` wrote.");
            }
            return rows;
        }
    }

    private static List<Store.Write> rowsOf(Store store) {
        Fleet fleet = new Fleet(History.LIMIT, Footprint.NO_LIMIT);
        fleet.load(store);
        return fleet.everyRow();
    }
}
