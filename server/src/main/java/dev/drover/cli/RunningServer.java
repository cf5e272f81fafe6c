package dev.drover.cli;

import dev.drover.client.DataDir;
import dev.drover.control.access.Owner;
import dev.drover.control.access.Secrets;
import dev.drover.control.ports.Faults;
import dev.drover.health.NetworkProber;
import dev.drover.store.PostgresDatabase;
import dev.drover.store.SqliteStore;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;

/** A server, put together and started. Closing it leaves its instances running. */
final class RunningServer implements AutoCloseable {
    final Faults faults = new Faults(InstantSource.system());
    private final Parts parts = new Parts();

    RunningServer(DataDir dir, boolean emulated, ServerSettings settings) throws IOException {
        NetworkProber.allowProbeHeaders();
        settings.check(emulated);
        try {
            start(parts.add(new ServerFiles(dir)), emulated, settings);
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    private void start(ServerFiles files, boolean emulated, ServerSettings settings) throws IOException {
        RevokedTokens revoked = new RevokedTokens(files.dir.revokedTokens(), faults);
        if (!emulated) {
            files.prepareForInstances();
        }
        Front front = parts.add(new Front(settings, emulated, faults));
        Term.Context server = new Term.Context(files, settings, emulated, front, revoked, faults);
        if (settings.database.url().isPresent()) {
            files.refuseUncopiedSqlite();
            PostgresDatabase database = parts.add(settings.database.open(faults));
            revoked.shareWith(database);
            database.join(self(server));
            parts.add(new Election(server, database));
            files.markAsUsingPostgres();
        } else {
            List<PostgresDatabase.Member> alone = List.of(self(server));
            parts.add(new Term(server, new SqliteStore(files.sqliteFile()), () -> alone));
        }
        files.writeNotice(DataDir.notice(front.address.endpoint(), front.address.url(), emulated, settings.caFile()));
    }

    private static PostgresDatabase.Member self(Term.Context server) throws IOException {
        ServerFiles files = server.files();
        if (server.revoked().contains(Secrets.hash(files.token()))) {
            files.replaceToken();
        }
        return new PostgresDatabase.Member(
                Owner.of(files.host(), files.token()), server.front().address.endpoint());
    }

    @Override
    public void close() {
        parts.close();
    }
}
