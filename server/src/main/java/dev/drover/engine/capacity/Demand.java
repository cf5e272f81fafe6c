package dev.drover.engine.capacity;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Iterables;
import dev.drover.resources.Paths;
import dev.drover.v1.Accelerator;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.NodeAffinity;
import dev.drover.v1.Pool;
import dev.drover.v1.Reservation;
import dev.drover.v1.ReservationAffinity;
import dev.drover.v1.Scheduling;
import dev.drover.v1.Zone;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * The hardware that an instance needs.
 *
 * @param choices the machine types that will do, best rank first
 */
public record Demand(String project, String group, InstanceProperties properties, List<Choice> choices) {
    public record Choice(String machineType, int rank) {}

    private static final Comparator<Choice> BEST_FIRST =
            comparingInt(Choice::rank).thenComparing(Choice::machineType);
    private static final String POOL_NAME_LABEL = "compute.googleapis.com/node-group-name";

    public static Demand of(InstanceGroupManager group, InstanceProperties properties) {
        List<Choice> choices = new ArrayList<>();
        for (var selection :
                group.getInstanceFlexibilityPolicy().getInstanceSelectionsMap().values()) {
            selection
                    .getMachineTypesList()
                    .forEach(type -> choices.add(new Choice(Paths.name(type), selection.getRank())));
        }
        choices.sort(BEST_FIRST);
        return new Demand(
                group.getProject(),
                group.getPath(),
                properties,
                choices.isEmpty() ? List.of(new Choice(Paths.name(properties.getMachineType()), 0)) : choices);
    }

    /** What an instance must need in order to match a reservation. */
    public static Demand of(Reservation reservation) {
        Reservation.Hardware hardware = reservation.getSpecificReservation().getInstanceProperties();
        InstanceProperties.Builder properties = InstanceProperties.newBuilder()
                .setMinCpuPlatform(hardware.getMinCpuPlatform())
                .addAllResourcePolicies(reservation.getResourcePoliciesList());
        hardware.getGuestAcceleratorsList()
                .forEach(each -> properties
                        .addGuestAcceleratorsBuilder()
                        .setAcceleratorType(each.getAcceleratorType())
                        .setAcceleratorCount(each.getAcceleratorCount()));
        hardware.getLocalSsdsList().forEach(_ -> properties.addDisksBuilder().setType("SCRATCH"));
        return new Demand(
                reservation.getProject(), "", properties.build(), List.of(new Choice(machineType(reservation), 0)));
    }

    private static String machineType(Reservation reservation) {
        return Paths.name(
                reservation.getSpecificReservation().getInstanceProperties().getMachineType());
    }

    public Demand only(Choice choice) {
        return new Demand(project, group, properties, List.of(choice));
    }

    public boolean isSpot() {
        return properties.getScheduling().getPreemptible()
                || properties.getScheduling().getProvisioningModel() == Scheduling.Model.SPOT;
    }

    public boolean isSoleTenant() {
        return properties.getScheduling().getNodeAffinitiesCount() > 0;
    }

    boolean isCompact() {
        return properties.getResourcePoliciesCount() > 0;
    }

    public boolean needsNamedReservation() {
        return properties.getReservationAffinity().getConsumeReservationType()
                == ReservationAffinity.Type.SPECIFIC_RESERVATION;
    }

    /** Whether a claim for this would also do for that. */
    public boolean isSameHardware(Demand other) {
        return choices.equals(other.choices)
                && isSameMachine(other)
                && properties.getResources().equals(other.properties.getResources())
                && properties.getScheduling().equals(other.properties.getScheduling())
                && properties.getReservationAffinity().equals(other.properties.getReservationAffinity());
    }

    private boolean isSameMachine(Demand other) {
        return properties.getMinCpuPlatform().equals(other.properties.getMinCpuPlatform())
                && accelerators().equals(other.accelerators())
                && localSsds() == other.localSsds()
                && properties.getResourcePoliciesList().equals(other.properties.getResourcePoliciesList());
    }

    private Map<String, Integer> accelerators() {
        return properties.getGuestAcceleratorsList().stream()
                .filter(each -> each.getAcceleratorCount() > 0)
                .collect(toMap(
                        each -> Paths.name(each.getAcceleratorType()), Accelerator::getAcceleratorCount, Integer::sum));
    }

    private long localSsds() {
        return properties.getDisksList().stream()
                .filter(disk -> disk.getType().equals("SCRATCH"))
                .count();
    }

    /** Whether the zone has the hardware, however full it is. */
    public boolean canRunIn(Zone zone) {
        return Iterables.any(choices, choice -> !pools(zone, choice).isEmpty());
    }

    /** The pools that have the hardware. A zone that lists none has one nameless pool with everything. */
    List<Pool> pools(Zone zone, Choice choice) {
        if (zone.getPoolsCount() == 0) {
            return isSoleTenant() ? List.of() : List.of(Pool.getDefaultInstance());
        }
        return zone.getPoolsList().stream().filter(pool -> fits(pool, choice)).toList();
    }

    private boolean fits(Pool pool, Choice choice) {
        return offers(pool.getMachineTypesList(), choice.machineType())
                && offers(pool.getCpuPlatformsList(), properties.getMinCpuPlatform())
                && pool.getAcceleratorsList().containsAll(accelerators().keySet())
                && pool.getDedicated() == isSoleTenant()
                && properties.getScheduling().getNodeAffinitiesList().stream()
                        .allMatch(affinity -> holds(affinity, pool));
    }

    private static boolean offers(List<String> offered, String wanted) {
        return offered.isEmpty() || wanted.isEmpty() || offered.contains(wanted);
    }

    private static boolean holds(NodeAffinity affinity, Pool pool) {
        String label = affinity.getKey().equals(POOL_NAME_LABEL)
                ? pool.getName()
                : pool.getLabelsMap().get(affinity.getKey());
        return (label != null && affinity.getValuesList().contains(label))
                == (affinity.getOperator() == NodeAffinity.Operator.IN);
    }

    /** Whether an instance of this machine type may use the reservation. */
    public boolean canUse(Reservation reservation, Choice choice) {
        boolean allowed = switch (properties.getReservationAffinity().getConsumeReservationType()) {
            case NO_RESERVATION -> false;
            case SPECIFIC_RESERVATION -> reservation.getSpecificReservationRequired() && names(reservation);
            default -> !reservation.getSpecificReservationRequired();
        };
        boolean shared = reservation.getProject().equals(project)
                || reservation.getShareSettings().getProjectMapList().stream()
                        .anyMatch(other -> other.getId().equals(project));

        return allowed
                && shared
                && !isSpot()
                && !isSoleTenant()
                && machineType(reservation).equals(choice.machineType())
                && isSameMachine(of(reservation));
    }

    public boolean names(Reservation reservation) {
        return properties.getReservationAffinity().getSpecificReservation().getValuesList().stream()
                .anyMatch(value -> Paths.name(value).equals(reservation.getName())
                        && reservation
                                .getProject()
                                .equals(value.matches("projects/.+/.+") ? Paths.project(value) : project));
    }
}
