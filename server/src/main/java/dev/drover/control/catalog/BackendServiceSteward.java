package dev.drover.control.catalog;

import static java.util.Comparator.comparing;

import dev.drover.control.state.Fleet;
import dev.drover.resources.Kinds;
import dev.drover.resources.Paths;
import dev.drover.v1.BackendService;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Gives each backend service a name in Traefik that is its own, and that never changes. */
public final class BackendServiceSteward implements Steward<BackendService> {
    private final Fleet fleet;

    BackendServiceSteward(Fleet fleet) {
        this.fleet = fleet;
    }

    /** Names the stored services that have no name yet, oldest first. */
    public static void nameStored(Fleet fleet) {
        fleet.backendServices.all().stream()
                .filter(service -> service.getTraefikName().isEmpty())
                .sorted(comparing(service -> Instant.parse(service.getCreationTimestamp())))
                .toList()
                .forEach(service -> fleet.backendServices.put(
                        service.getPath(),
                        Kinds.BACKEND_SERVICE.withEtag(new BackendServiceSteward(fleet).admit(service, null))));
    }

    @Override
    public BackendService admit(BackendService service, @Nullable BackendService stored) {
        return service.toBuilder()
                .setTraefikName(stored == null ? freeName(service) : stored.getTraefikName())
                .build();
    }

    /** No resource's name has an underscore, so names with different numbers of parts cannot be the same. */
    private String freeName(BackendService service) {
        String project = service.getProject();
        String plain = (project.equals(Paths.DEFAULT_PROJECT) ? "" : project + "_") + service.getName();
        boolean taken = fleet.backendServices.startingWith("projects/" + project + "/").values().stream()
                .anyMatch(other -> other.getTraefikName().equals(plain));
        return taken
                ? String.join("_", project, service.hasRegion() ? service.getRegion() : "global", service.getName())
                : plain;
    }
}
