package dev.drover.drivers.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import com.sun.security.auth.module.UnixSystem;
import dev.drover.control.ports.Driver;
import dev.drover.resources.Paths;
import dev.drover.v1.Zone;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Chooses the user as whom an instance runs. */
final class Accounts {
    /** The start of a range that neither systemd, useradd nor the usual container tools hand out. */
    private static final int FIRST_ID = 0x7000_0000;

    private static final int ID_COUNT = 1 << 27;

    /** @param isListed whether the system's user database has it */
    record Account(String name, int uid, int gid, boolean isListed) {
        List<String> switchCommand() {
            return List.of(
                    "setpriv", "--reuid=" + uid, "--regid=" + gid, isListed ? "--init-groups" : "--clear-groups");
        }

        /** Data that ran as another user before, as under an earlier version or another run_as, changes hands whole. */
        void takeOver(Path data) throws IOException, InterruptedException {
            int former = owner(data);
            if (former != uid && !MoreFiles.listFiles(data).isEmpty()) {
                Utilities.shell("chown -hR --from=\"$1\" \"$2\" \"$3\"", former, uid + ":" + gid, data);
            }
            try {
                Files.setAttribute(data, "unix:uid", uid);
                Files.setAttribute(data, "unix:gid", gid);
            } catch (FileSystemException e) {
                throw new IOException(
                        "its files cannot be given to the user id " + uid + " (" + e.getReason()
                                + "), as in a container with few ids. Set the zone's run_as",
                        e);
            }
        }
    }

    private record Holder(String group, int uid) {}

    private final Path root;
    private final Map<String, Account> listed = new ConcurrentHashMap<>();
    /** By each instance's folder. */
    private final Map<Path, Holder> holders = new HashMap<>();

    Accounts(Path root, List<RunFiles> existing) throws IOException {
        this.root = root;
        for (RunFiles run : existing) {
            Optional<Driver.Run> identity = run.identity();
            if (identity.isPresent() && Files.exists(run.data()) && owner(run.data()) >= FIRST_ID) {
                holders.put(run.instance(), new Holder(identity.get().group(), owner(run.data())));
            }
        }
    }

    private static int owner(Path file) throws IOException {
        return (Integer) Files.getAttribute(file, "unix:uid");
    }

    /** Empty for root, which can run instances as others. */
    static Optional<String> onlyUser() {
        return Proc.OWN_UID == 0 ? Optional.empty() : Optional.of(ownName());
    }

    static String ownName() {
        return requireNonNullElse(new UnixSystem().getUsername(), Long.toString(Proc.OWN_UID));
    }

    /** Empty if the instance runs as the server does. */
    Optional<Account> of(Driver.Launch launch, RunFiles run) throws IOException, InterruptedException {
        Zone zone = launch.zone();
        if (Proc.OWN_UID != 0 && zone.hasRunAs() && !zone.getRunAs().equals(ownName())) {
            throw new IOException(
                    "the zone's run_as is '%s', but only a server that runs as root can switch users. Remove run_as"
                            .formatted(zone.getRunAs()));
        }
        if (Proc.OWN_UID != 0 || zone.getRunAs().equals("root")) {
            return Optional.empty();
        }
        return Optional.of(
                zone.hasRunAs() ? lookUp(zone.getRunAs()) : ofGroup(launch.run().group(), run));
    }

    /** A hash keeps the id the same over restarts, and apart from those of other servers on the machine. */
    private synchronized Account ofGroup(String group, RunFiles run) {
        int uid = holders.values().stream()
                .filter(holder -> holder.group().equals(group))
                .mapToInt(Holder::uid)
                .findFirst()
                .orElseGet(() -> freeId(group));
        holders.put(run.instance(), new Holder(group, uid));
        return new Account(Paths.name(group), uid, uid, false);
    }

    private int freeId(String group) {
        Set<Integer> taken = holders.values().stream().map(Holder::uid).collect(toSet());
        int start = Math.floorMod(
                Hashing.sha256().hashString(root + " " + group, UTF_8).asInt(), ID_COUNT);
        return IntStream.iterate(FIRST_ID + start, id -> id + 1)
                .filter(id -> !taken.contains(id))
                .findFirst()
                .orElseThrow();
    }

    synchronized void release(RunFiles run) {
        holders.remove(run.instance());
    }

    private Account lookUp(String user) throws IOException, InterruptedException {
        Account account = listed.get(user);
        if (account == null) {
            List<String> ids = Utilities.shell("{ id -u \"$1\" && id -g \"$1\"; } 2>/dev/null || true", user)
                    .lines()
                    .toList();
            if (ids.isEmpty()) {
                throw new IOException("there is no user '" + user + "'. Create it, or change the zone's run_as");
            }
            account = new Account(
                    user, Integer.parseUnsignedInt(ids.getFirst()), Integer.parseUnsignedInt(ids.getLast()), true);
            listed.put(user, account);
        }
        return account;
    }
}
