package dev.drover.drivers.remote;

import dev.drover.driver.v1.DriverOrder;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;

/**
 * An agent's record of the store that each zone belongs to. Without it a second store could take a zone while the first
 * was away, and find that store's instances unknown.
 *
 * @param folder has a file for each zone, with the store's id and the zone's. It is read each time, so that an operator
 *     can release a zone while the agent runs
 */
public record ZoneOwnerFiles(Path folder) implements ZoneOwners {
    private Path file(String zone) {
        if (!Paths.isName(zone)) {
            throw Refusal.invalid("zone", zone, "Give a zone's name.");
        }
        return folder.resolve(zone);
    }

    private static List<String> lines(DriverOrder.Attach caller) {
        return List.of(caller.getStoreId(), Long.toString(caller.getZone().getId()));
    }

    private List<String> owner(String zone) throws IOException {
        try {
            return Files.readAllLines(file(zone));
        } catch (NoSuchFileException _) {
            return List.of();
        }
    }

    @Override
    public Optional<String> claim(DriverOrder.Attach caller) throws IOException {
        String zone = caller.getZone().getName();
        List<String> owner = owner(zone);
        if (!owner.isEmpty() && !owner.getFirst().equals(caller.getStoreId())) {
            return Optional.of(
                    "Its zone '%s' belongs to another store (%s). If that store is gone, run `drover agent release %s` on the agent's machine"
                            .formatted(zone, owner.getFirst(), zone));
        }
        if (!owner.equals(lines(caller))) {
            Path draft = Files.createDirectories(folder).resolve(".draft");
            Files.write(
                    draft,
                    lines(caller),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.TRUNCATE_EXISTING,
                    StandardOpenOption.SYNC);
            Files.move(draft, file(zone), StandardCopyOption.ATOMIC_MOVE);
        }
        return Optional.empty();
    }

    /** Not if the store has made a new zone of that name meanwhile. */
    @Override
    public void release(DriverOrder.Attach caller) throws IOException {
        if (owner(caller.getZone().getName()).equals(lines(caller))) {
            var _ = release(caller.getZone().getName());
        }
    }

    /** Returns whether any store had the zone. */
    public boolean release(String zone) throws IOException {
        return Files.deleteIfExists(file(zone));
    }
}
