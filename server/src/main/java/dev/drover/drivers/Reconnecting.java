package dev.drover.drivers;

import static java.util.stream.Collectors.groupingBy;

import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.control.ports.Faults;
import dev.drover.control.ports.ZoneReport;
import dev.drover.resources.Refusal;
import dev.drover.state.Ending;
import dev.drover.terraform.protocol.Launch;
import dev.drover.v1.Zone;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;

/**
 * A driver whose zones each have a connection of their own, which may break. A zone is reported unreachable until a new
 * one works, and calls in between are dropped.
 */
public final class Reconnecting implements Driver {
    /** One connection to one zone. */
    public interface Link extends Driver {
        /** Connects, reports a survey, and passes on what happens until the connection breaks. */
        void follow() throws IOException, InterruptedException;
    }

    public interface Opener {
        Link open(Zone zone) throws IOException;
    }

    private static final Duration PAUSE = Duration.ofMillis(500);

    private final Map<String, Thread> followers = new ConcurrentHashMap<>();
    private final Map<String, Link> links = new ConcurrentHashMap<>();
    private final DriverContext context;
    private final Opener opener;

    public Reconnecting(DriverContext context, Opener opener) {
        this.context = context;
        this.opener = opener;
    }

    @Override
    public synchronized void attach(Zone zone) {
        with(zone.getName(), link -> link.attach(zone));
        followers.computeIfAbsent(zone.getName(), _ -> Thread.startVirtualThread(() -> follow(zone)));
    }

    private void follow(Zone zone) {
        try {
            while (true) {
                try (Link link = opener.open(zone)) {
                    if (!register(zone.getName(), link)) {
                        return;
                    }
                    try {
                        link.follow();
                    } finally {
                        links.remove(zone.getName(), link);
                    }
                } catch (IOException | RuntimeException e) {
                    if (!isFollower(zone.getName())) {
                        return;
                    }
                    context.report(
                            zone.getName(),
                            new ZoneReport.Unreachable(
                                    String.valueOf(e.getMessage()).replaceFirst("\\.$", "")));
                }
                Thread.sleep(PAUSE);
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized boolean isFollower(String zone) {
        return Thread.currentThread().equals(followers.get(zone));
    }

    /** Not if the zone was detached while the link was being opened. */
    private synchronized boolean register(String zone, Link link) {
        if (isFollower(zone)) {
            links.put(zone, link);
        }
        return isFollower(zone);
    }

    @Override
    public synchronized void detach(String zone) {
        links.remove(zone);
        Optional.ofNullable(followers.remove(zone)).ifPresent(Thread::interrupt);
    }

    /** If the driver does not answer now, its operator can release the zone by hand. */
    @Override
    public void release(Zone zone) {
        Thread.startVirtualThread(() -> {
            try (Link link = opener.open(zone)) {
                link.release(zone);
            } catch (IOException | RuntimeException e) {
                // Nobody expects a forgotten zone to answer.
                if (!zone.getForgotten()) {
                    context.report(
                            zone.getName(), new ZoneReport.Fault("Releasing a deleted zone", Faults.describe(e)));
                }
            }
        });
    }

    private void with(String zone, Consumer<Link> call) {
        try {
            Optional.ofNullable(links.get(zone)).ifPresent(call);
        } catch (RejectedExecutionException _) {
            // The link has just been closed, so the call is dropped like any other until the next.
        }
    }

    @Override
    public void start(Launch launch) {
        with(launch.run().zone(), link -> link.start(launch));
    }

    @Override
    public void suspend(Launch launch) {
        with(launch.run().zone(), link -> link.suspend(launch));
    }

    @Override
    public void stop(Run run, Duration grace, Ending ending) {
        with(run.zone(), link -> link.stop(run, grace, ending));
    }

    @Override
    public void measure(List<Run> runs) {
        runs.stream().collect(groupingBy(Run::zone)).forEach((zone, own) -> with(zone, link -> link.measure(own)));
    }

    @Override
    public String output(Launch launch) {
        Link link = links.get(launch.run().zone());
        if (link == null) {
            throw Refusal.unreachable(launch.run().zone());
        }
        return link.output(launch);
    }

    @Override
    public void close() {
        List.copyOf(followers.keySet()).forEach(this::detach);
    }

    /** A token that a zone's settings name by its file. */
    public static String readToken(String file) throws IOException {
        try {
            return Files.readString(Path.of(file)).strip();
        } catch (IOException e) {
            throw new IOException("Its token_file " + file + " cannot be read. Create it, readable by the server", e);
        }
    }
}
