package dev.drover.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.drover.control.access.Owner;
import dev.drover.control.ports.Faults;
import dev.drover.control.ports.Store;
import dev.drover.control.ports.StoreException;
import dev.drover.v1.TaskFault;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;
import org.slf4j.LoggerFactory;

/** A database that several servers share, as one of them sees it. Its clock alone decides when a lease has run out. */
public final class PostgresDatabase implements AutoCloseable {
    /** Where a server can be called. */
    public record Address(String endpoint, String url) {}

    /** @param endpoint where it serves gRPC */
    public record Member(Owner owner, String endpoint) {}

    public sealed interface Role {}

    public record Leading(Store store) implements Role {}

    public record Following(Address leader) implements Role {}

    static final Duration LEASE = Duration.ofSeconds(3);

    /** After the database has been away, the leader gets this long to renew its lease before another server takes it. */
    private static final Duration COURTESY = Duration.ofSeconds(1);

    /** A URL's own parameters come after these, and so win. */
    private static final String DEFAULTS =
            "ApplicationName=drover&targetServerType=primary&tcpKeepAlive=true&connectTimeout=2&socketTimeout=30";

    /** An epoch is at least the time, so that it also rises across a restore. */
    private static final String CLAIM = """
            UPDATE leader SET epoch = greatest(epoch + 1, (extract(epoch FROM clock_timestamp()) * 1000)::bigint),
                endpoint = ?, url = ?, expires = clock_timestamp() + ?::interval
            WHERE expires < clock_timestamp() RETURNING epoch""";

    private static final String REVOKE_OWN_TOKENS =
            "INSERT INTO revoked_tokens SELECT unnest(ARRAY[token_hash, read_token_hash]) FROM servers WHERE host = ?";

    private record Lease(Address holder, boolean expired) {}

    private final PGSimpleDataSource source = new PGSimpleDataSource();
    private final String name;
    private final Faults faults;
    private @Nullable Connection connection;
    private long troubleAtNanos = System.nanoTime() - COURTESY.toNanos();

    public PostgresDatabase(String url, Faults faults) {
        this.faults = faults;
        try {
            source.setUrl(url.contains("?") ? url.replaceFirst("\\?", "?" + DEFAULTS + "&") : url + "?" + DEFAULTS);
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

    /**
     * Each statement is a transaction of its own, so that a frozen server holds no lock. All can be repeated, and one is if it
     * finds that the connection has been closed since its last use.
     */
    @CanIgnoreReturnValue
    private synchronized <T> T run(String sql, List<Object> values, Query<T> query) {
        while (true) {
            boolean reused = connection != null;
            try {
                if (connection == null) {
                    connection = connect(LEASE);
                }
                return execute(connection, sql, values, query);
            } catch (SQLException e) {
                troubleAtNanos = System.nanoTime();
                close();
                if (!reused) {
                    throw failure(e);
                }
            }
        }
    }

    private <T> T execute(Connection open, String sql, List<Object> values, Query<T> query) throws SQLException {
        long began = System.nanoTime();
        try (PreparedStatement statement = open.prepareStatement(sql)) {
            for (int i = 0; i < values.size(); i++) {
                statement.setObject(i + 1, values.get(i));
            }
            return query.run(statement);
        } finally {
            if (System.nanoTime() - began > COURTESY.toNanos()) {
                troubleAtNanos = System.nanoTime();
            }
        }
    }

    private interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private <T> List<T> rows(String sql, List<Object> values, RowReader<T> reader) {
        return run(sql, values, statement -> {
            List<T> read = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    read.add(reader.read(rows));
                }
            }
            return read;
        });
    }

    Connection connect(Duration timeout) throws SQLException {
        Connection opened = source.getConnection();
        opened.setNetworkTimeout(Runnable::run, (int) timeout.toMillis());
        return opened;
    }

    StoreException failure(SQLException cause) {
        return new StoreException("The database " + name + " cannot be used: " + cause.getMessage(), cause);
    }

    /** Has the other servers accept this one's tokens, in place of any that it had before. */
    public void join(Member server) {
        Owner owner = server.owner();
        run(
                REVOKE_OWN_TOKENS + " AND token_hash <> ? ON CONFLICT DO NOTHING",
                List.of(owner.host(), owner.tokenHash()),
                PreparedStatement::execute);
        run(
                """
        INSERT INTO servers (host, token_hash, read_token_hash, endpoint) VALUES (?, ?, ?, ?) ON CONFLICT (host)
        DO UPDATE SET token_hash = excluded.token_hash, read_token_hash = excluded.read_token_hash, endpoint = excluded.endpoint""",
                List.of(owner.host(), owner.tokenHash(), owner.readTokenHash(), server.endpoint()),
                PreparedStatement::execute);
    }

    /** Revokes a server's own tokens. Returns whether there was such a server. */
    public boolean forget(String host) {
        run(REVOKE_OWN_TOKENS + " ON CONFLICT DO NOTHING", List.of(host), PreparedStatement::execute);
        return run("DELETE FROM servers WHERE host = ?", List.of(host), PreparedStatement::executeUpdate) > 0;
    }

    public List<Member> members() {
        return rows(
                """
        SELECT host, token_hash, read_token_hash, endpoint FROM servers
        WHERE token_hash NOT IN (SELECT hash FROM revoked_tokens) ORDER BY host""",
                List.of(),
                row -> new Member(new Owner(row.getString(1), row.getString(2), row.getString(3)), row.getString(4)));
    }

    public void addRevoked(Set<String> hashes) {
        if (!hashes.isEmpty()) {
            run(
                    "INSERT INTO revoked_tokens SELECT unnest(?::text[]) ON CONFLICT DO NOTHING",
                    List.of((Object) hashes.toArray(String[]::new)),
                    PreparedStatement::execute);
        }
    }

    /** Every revoked token's hash; or none, if there are just as many as the caller knows of. */
    public Set<String> revokedUnless(int count) {
        return Set.copyOf(rows(
                "SELECT hash FROM revoked_tokens WHERE (SELECT count(*) FROM revoked_tokens) <> ?",
                List.of(count),
                row -> row.getString(1)));
    }

    public void leaveForLeader(TaskFault fault) {
        run("INSERT INTO standby_faults VALUES (?)", List.of(fault.toByteArray()), PreparedStatement::execute);
    }

    public List<TaskFault> takeStandbysFaults() {
        return rows("DELETE FROM standby_faults RETURNING body", List.of(), row -> {
            try {
                return TaskFault.parseFrom(row.getBytes(1));
            } catch (InvalidProtocolBufferException e) {
                throw new SQLException("a standby's fault is damaged", e);
            }
        });
    }

    /** Reads a small table without leading. */
    public void load(String table, BiConsumer<String, byte[]> reader) {
        rows(
                        "SELECT key, body FROM records WHERE kind = ?",
                        List.of(table),
                        row -> Map.entry(row.getString(1), row.getBytes(2)))
                .forEach(row -> reader.accept(row.getKey(), row.getValue()));
    }

    /** Takes the lease if it has run out. */
    public synchronized Role stand(Address self) {
        Lease lease = lease();
        boolean holderMayReturn = System.nanoTime() - troubleAtNanos < COURTESY.toNanos()
                && !lease.holder().equals(self)
                && !lease.holder().endpoint().isEmpty();
        if (!lease.expired() || holderMayReturn) {
            return new Following(lease.holder());
        }
        long asked = System.nanoTime();
        long epoch = rows(CLAIM, List.of(self.endpoint(), self.url(), LEASE.toString()), row -> row.getLong(1)).stream()
                .findFirst()
                .orElse(0L);
        return epoch == 0
                ? new Following(lease().holder())
                : new Leading(new PostgresStore(this, epoch, asked, faults));
    }

    private Lease lease() {
        return rows(
                        "SELECT endpoint, url, expires < clock_timestamp() FROM leader",
                        List.of(),
                        row -> new Lease(new Address(row.getString(1), row.getString(2)), row.getBoolean(3)))
                .getFirst();
    }

    long lastCommit() {
        return rows("SELECT number FROM last_commit", List.of(), row -> row.getLong(1))
                .getFirst();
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
