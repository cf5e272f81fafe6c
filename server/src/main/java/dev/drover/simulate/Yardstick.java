package dev.drover.simulate;

import dev.drover.resources.BadInput;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalDouble;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Gives the groups of all plans the same terms, which the first plan sets. A laxer target then cannot look safer. */
public final class Yardstick {
    /**
     * What one group's instance is scored by.
     *
     * @param atTarget the load that it should carry
     * @param capacity the most that it can
     * @param weight its price, or else a figure in proportion to it
     */
    record Terms(String machineType, double atTarget, double capacity, double pricePerHour, double weight) {}

    private final Scenario scenario;

    /** The first plan's, by address. */
    private final SequencedMap<String, Terms> first = new LinkedHashMap<>();

    private final Set<String> machineTypes = new TreeSet<>();
    private final Set<String> remarks = new LinkedHashSet<>();
    private boolean isSet;

    public Yardstick(Scenario scenario) {
        this.scenario = scenario;
    }

    /** Ends the first plan. */
    void set() {
        isSet = true;
    }

    OptionalDouble capacity(String machineType) {
        return scenario.capacity().of(machineType, firstType(machineType));
    }

    private String firstType(String own) {
        return first.isEmpty() ? own : first.firstEntry().getValue().machineType();
    }

    Terms terms(String address, String machineType, Workload own) {
        String firstType = firstType(machineType);
        double size = PerMachine.ratio(machineType, firstType);
        double capacity = own.capacity();
        double atTarget = own.atTarget();
        if (isSet) {
            Terms base = first.getOrDefault(address, first.firstEntry().getValue());
            capacity =
                    capacity(machineType).orElse(base.capacity() * PerMachine.ratio(machineType, base.machineType()));
            atTarget = base.atTarget() * (capacity / base.capacity());
            if (!PerMachine.areComparable(machineType, base.machineType())) {
                if (!scenario.capacity().given().containsKey(machineType)) {
                    throw new BadInput(
                            "The names of the machine types '%s' and '%s' do not say how they compare. Add --instance-capacity %1$s=N, and if you like --price %1$s=N."
                                    .formatted(machineType, base.machineType()));
                }
                size = PerMachine.ratio(base.machineType(), firstType) * capacity / base.capacity();
            }
        }
        PerMachine prices = scenario.pricePerHour();
        double price = prices.given().containsKey(machineType) || PerMachine.areComparable(machineType, firstType)
                ? prices.of(machineType, firstType).orElse(0)
                : prices.of(firstType, firstType).orElse(0) * size;
        Terms terms = new Terms(machineType, atTarget, capacity, price, price > 0 ? price : size);
        if (!isSet) {
            first.put(address, terms);
        }
        if (machineTypes.add(machineType)
                && machineTypes.size() > 1
                && !(capacity(machineType).isEmpty() && price == 0)) {
            remarks.add(
                    "One %s is taken to serve %s%s. To give it other figures, add --instance-capacity %1$s=N or --price %1$s=N."
                            .formatted(
                                    machineType,
                                    plain(capacity),
                                    price == 0 ? "" : ", and to cost " + plain(price) + " an hour"));
        }
        return terms;
    }

    private static String plain(double number) {
        return new BigDecimal(number, new java.math.MathContext(6))
                .stripTrailingZeros()
                .toPlainString();
    }

    /** What the user should know, once every plan is loaded. */
    public List<String> remarks() {
        return Stream.concat(
                        remarks.stream(),
                        Stream.of(scenario.capacity(), scenario.pricePerHour())
                                .flatMap(figures -> figures.given().keySet().stream())
                                .filter(type -> !type.isEmpty() && !machineTypes.contains(type))
                                .distinct()
                                .map(type -> "No group has the machine type '" + type + "'. They have "
                                        + String.join(", ", machineTypes) + "."))
                .toList();
    }
}
