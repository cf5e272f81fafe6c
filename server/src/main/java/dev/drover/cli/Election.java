package dev.drover.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.drover.control.ports.Store;
import dev.drover.control.state.Fleet;
import dev.drover.resources.Refusal;
import dev.drover.store.PostgresDatabase;
import dev.drover.v1.TaskFault;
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
    private volatile List<PostgresDatabase.Member> members = List.of();
    private PostgresDatabase.@Nullable Role role;
    private Parts ofRole = new Parts();

    /** @throws StoreException if the first round fails */
    Election(Term.Context server, PostgresDatabase database) throws IOException {
        this.server = server;
        this.database = database;
        round();
        thread = Thread.ofPlatform().name("election").daemon().start(this::run);
    }

    private void run() {
        while (!Uninterruptibles.awaitUninterruptibly(closing, INTERVAL)) {
            try {
                round();
            } catch (IOException | RuntimeException e) {
                server.faults().record("Taking part in the election", "", e);
                // A leader's lease decides for it, and a standby's leader may be fine.
                if (role == null) {
                    giveUpRole(
                            new Refusal(
                                    Refusal.Code.NO_LEADER,
                                    "This server cannot use its database, so it changes nothing and leaves the instances alone. Its log has the cause."));
                }
            }
        }
        giveUpRole(Refusal.leaderLost());
    }

    private void round() throws IOException {
        if (role instanceof PostgresDatabase.Leading(Store store) && !store.isHeld()) {
            server.faults().record("Keeping the lease", "", "This server has lost it");
            giveUpRole(Refusal.leaderLost());
        }
        server.revoked().shareWith(database);
        members = database.members();
        PostgresDatabase.Role next =
                role instanceof PostgresDatabase.Leading ? role : database.stand(server.front().address);
        if (next.equals(role)) {
            shareFaults();
            return;
        }
        giveUpRole(Refusal.leaderLost());
        switch (next) {
            case PostgresDatabase.Leading(Store store) -> {
                ofRole.add(new Term(server, store, () -> members));
                LOG.info("This server leads");
            }
            case PostgresDatabase.Following(PostgresDatabase.Address leader) -> {
                String storeId = Fleet.storeId(database::load);
                server.files().requireSameStore(storeId);
                server.files().rememberStore(storeId);
                ofRole.add(server.front().forwardTo(leader));
                if (!server.emulated()) {
                    ofRole.add(new Drivers(server, () -> members).ofStandby());
                }
                LOG.info("This server follows {}", leader.endpoint());
            }
        }
        role = next;
    }

    /** Only the leader is asked for faults, so it shows the standbys' too. */
    private void shareFaults() throws IOException {
        if (role instanceof PostgresDatabase.Leading) {
            database.takeStandbysFaults().forEach(server.faults()::add);
            return;
        }
        for (TaskFault fault : server.faults().newestFirst().reversed()) {
            database.leaveForLeader(
                    fault.getSubject().isEmpty()
                            ? fault.toBuilder()
                                    .setSubject("servers/" + server.files().host())
                                    .build()
                            : fault);
            server.faults().handedOver(fault);
        }
    }

    private void giveUpRole(Refusal meanwhile) {
        server.front().refuse(meanwhile);
        ofRole.close();
        role = null;
    }

    @Override
    public void close() {
        closing.countDown();
        Uninterruptibles.joinUninterruptibly(thread);
    }
}
