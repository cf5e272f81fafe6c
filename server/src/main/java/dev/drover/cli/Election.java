package dev.drover.cli;

import dev.drover.control.access.Owner;
import dev.drover.control.ports.Store;
import dev.drover.resources.Refusal;
import dev.drover.store.PostgresDatabase;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has a server that shares PostgreSQL lead while it holds the lease, and otherwise pass calls to the one that does. */
final class Election implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Election.class);
    private static final Duration INTERVAL = Duration.ofMillis(200);

    private final Term.Context server;
    private final PostgresDatabase database;
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Thread thread;
    private volatile List<Owner> owners = List.of();
    private PostgresDatabase.@Nullable Role role;
    private Parts ofRole = new Parts();
    private String lastFailure = "";

    /** @throws StoreException if the first round fails */
    Election(Term.Context server, PostgresDatabase database) throws IOException {
        this.server = server;
        this.database = database;
        round();
        thread = Thread.ofPlatform().name("election").daemon().start(this::run);
    }

    private void run() {
        while (!com.google.common.util.concurrent.Uninterruptibles.awaitUninterruptibly(closing, INTERVAL)) {
            try {
                round();
                lastFailure = "";
            } catch (IOException | RuntimeException e) {
                if (!lastFailure.equals(e.toString())) {
                    LOG.warn("This server neither leads nor follows. {}", e.getMessage());
                }
                lastFailure = e.toString();
                giveUpRole(
                        new Refusal(
                                Refusal.Code.NO_LEADER,
                                "This server cannot use its database, so it changes nothing and leaves the instances alone. Its log has the cause."));
            }
        }
        giveUpRole(Refusal.leaderLost());
    }

    private void round() throws IOException {
        if (role instanceof PostgresDatabase.Leading(Store store) && !store.isHeld()) {
            LOG.warn("This server has lost its lease");
            giveUpRole(Refusal.leaderLost());
        }
        owners = database.owners();
        PostgresDatabase.Role next =
                role instanceof PostgresDatabase.Leading ? role : database.stand(server.front().address);
        if (next.equals(role)) {
            return;
        }
        giveUpRole(Refusal.leaderLost());
        switch (next) {
            case PostgresDatabase.Leading(Store store) -> {
                ofRole.add(new Term(server, store, () -> owners));
                LOG.info("This server leads");
            }
            case PostgresDatabase.Following(PostgresDatabase.Address leader) -> {
                ofRole = server.front().forwardTo(leader);
                LOG.info("This server follows {}", leader.endpoint());
            }
        }
        role = next;
    }

    private void giveUpRole(Refusal meanwhile) {
        server.front().refuse(meanwhile);
        ofRole.close();
        role = null;
    }

    @Override
    public void close() {
        closing.countDown();
        com.google.common.util.concurrent.Uninterruptibles.joinUninterruptibly(thread);
    }
}
