package dev.drover.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.control.access.Owner;
import dev.drover.control.ports.Store;
import dev.drover.control.ports.StoreException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;
import org.slf4j.LoggerFactory;

/** A database that several servers share, as one of them sees it. Its clock alone decides when a lease has run out. */
public final class PostgresDatabase implements AutoCloseable {
    /** Where a server can be called. */
    public record Address(String endpoint, String url) {}

    public sealed interface Role {}

    public record Leading(Store store) implements Role {}

    public record Following(Address leader) implements Role {}

    static final Duration LEASE = Duration.ofSeconds(3);

    /** An epoch is at least the time, so that it also rises across a restore. */
    private static final String CLAIM = """
            UPDATE leader SET epoch = greatest(epoch + 1, (extract(epoch FROM clock_timestamp()) * 1000)::bigint),
                endpoint = ?, url = ?, expires = clock_timestamp() + ?::interval
            WHERE expires < clock_timestamp() RETURNING epoch""";

    private final PGSimpleDataSource source = new PGSimpleDataSource();
    private final String name;
    private @Nullable Connection connection;

    public PostgresDatabase(String url) {
        source.setApplicationName("drover");
        source.setTcpKeepAlive(true);
        source.setConnectTimeout((int) LEASE.toSeconds());
        try {
            source.setUrl(url);
        } catch (IllegalArgumentException _) {
            // Neither the URL nor the cause is shown, since they may hold a password.
            throw new StoreException(
                    "The database's URL is not valid. Write one such as jdbc:postgresql://HOST/DATABASE?user=drover.",
                    null);
        }
        name = "'" + source.getDatabaseName() + "' on " + String.join(", ", source.getServerNames());
        Migrations.apply(source, "postgresql", name);
    }

    private interface Query<T> {
        T run(PreparedStatement statement) throws SQLException;
    }

    /** Each statement is a transaction of its own, so that a frozen server holds no lock. */
    @CanIgnoreReturnValue
    private synchronized <T> T run(String sql, List<Object> values, Query<T> query) {
        try {
            if (connection == null) {
                connection = connect(LEASE);
            }
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                for (int i = 0; i < values.size(); i++) {
                    statement.setObject(i + 1, values.get(i));
                }
                return query.run(statement);
            }
        } catch (SQLException e) {
            close();
            throw failure(e);
        }
    }

    Connection connect(Duration timeout) throws SQLException {
        Connection opened = source.getConnection();
        opened.setNetworkTimeout(Runnable::run, (int) timeout.toMillis());
        return opened;
    }

    StoreException failure(SQLException cause) {
        return new StoreException("The database " + name + " cannot be used: " + cause.getMessage(), cause);
    }

    /** Has the other servers accept this one's tokens. */
    public void join(Owner owner) {
        run(
                "INSERT INTO servers VALUES (?, ?, ?) ON CONFLICT (host) DO UPDATE SET token_hash = excluded.token_hash, read_token_hash = excluded.read_token_hash",
                List.of(owner.host(), owner.tokenHash(), owner.readTokenHash()),
                PreparedStatement::execute);
    }

    /** Returns whether there was such a server. */
    public boolean forget(String host) {
        return run("DELETE FROM servers WHERE host = ?", List.of(host), PreparedStatement::executeUpdate) > 0;
    }

    public List<Owner> owners() {
        return run("SELECT host, token_hash, read_token_hash FROM servers ORDER BY host", List.of(), statement -> {
            List<Owner> owners = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    owners.add(new Owner(rows.getString(1), rows.getString(2), rows.getString(3)));
                }
            }
            return owners;
        });
    }

    /** Takes the lease if it has run out. */
    public Role stand(Address self) {
        long asked = System.nanoTime();
        long epoch = run(CLAIM, List.of(self.endpoint(), self.url(), LEASE.toString()), statement -> {
            try (ResultSet claimed = statement.executeQuery()) {
                return claimed.next() ? claimed.getLong(1) : 0;
            }
        });
        if (epoch != 0) {
            return new Leading(new PostgresStore(this, epoch, asked));
        }
        return run("SELECT endpoint, url FROM leader", List.of(), statement -> {
            try (ResultSet leader = statement.executeQuery()) {
                leader.next();
                return new Following(new Address(leader.getString(1), leader.getString(2)));
            }
        });
    }

    /** Returns false if another server has taken over. */
    @CanIgnoreReturnValue
    boolean extend(long epoch, Duration length) {
        return run(
                        "UPDATE leader SET expires = clock_timestamp() + ?::interval WHERE epoch = ?",
                        List.of(length.toString(), epoch),
                        PreparedStatement::executeUpdate)
                > 0;
    }

    @Override
    public synchronized void close() {
        try (Connection _ = connection) {
            connection = null;
        } catch (SQLException e) {
            LoggerFactory.getLogger(PostgresDatabase.class).debug("A connection did not close cleanly", e);
        }
    }
}
