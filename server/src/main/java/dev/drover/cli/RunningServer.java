package dev.drover.cli;

import dev.drover.client.DataDir;
import dev.drover.control.access.Owner;
import dev.drover.store.PostgresDatabase;
import dev.drover.store.SqliteStore;
import java.io.IOException;
import java.util.List;

/** A server, put together and started. Closing it leaves its instances running. */
final class RunningServer implements AutoCloseable {
    private final Parts parts = new Parts();

    RunningServer(DataDir dir, boolean emulated, ServerSettings settings) throws IOException {
        settings.check(emulated);
        try {
            start(parts.add(new ServerFiles(dir)), emulated, settings);
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    private void start(ServerFiles files, boolean emulated, ServerSettings settings) throws IOException {
        Owner owner = Owner.of(files.host(), files.token());
        if (!emulated) {
            files.prepareForInstances();
        }
        Front front = parts.add(new Front(settings, emulated));
        Term.Context server = new Term.Context(files, settings, emulated, front);
        if (settings.database.url().isPresent()) {
            files.refuseUncopiedSqlite();
            PostgresDatabase database = parts.add(settings.database.open());
            database.join(owner);
            parts.add(new Election(server, database));
            files.markAsUsingPostgres();
        } else {
            parts.add(new Term(server, new SqliteStore(files.sqliteFile()), () -> List.of(owner)));
        }
        PrivateFiles.write(
                files.dir.noticeFile(),
                DataDir.notice(front.address.endpoint(), front.address.url(), emulated, settings.caFile()));
    }

    @Override
    public void close() {
        parts.close();
    }
}
