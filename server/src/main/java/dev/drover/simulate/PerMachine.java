package dev.drover.simulate;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Doubles;
import dev.drover.resources.BadInput;
import dev.drover.resources.MachineTypes;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * A figure of one instance, such as its price, that grows with its machine type's vCPUs.
 *
 * @param given by machine type; the figure under the empty name is for the first group's
 */
public record PerMachine(ImmutableMap<String, Double> given) {
    /** @param texts each {@code N} or {@code TYPE=N} */
    public static PerMachine parse(String option, List<String> texts) {
        ImmutableMap.Builder<String, Double> given = ImmutableMap.builder();
        for (String text : texts) {
            int mark = text.indexOf('=');
            Double figure = Doubles.tryParse(text.substring(mark + 1));
            if (figure == null || !(figure >= 0 && Double.isFinite(figure))) {
                throw new BadInput("Invalid " + option + " '" + text
                        + "'. Give a number of 0 or more, or a machine type with one, as in n2-standard-4=12.5.");
            }
            given.put(text.substring(0, Math.max(0, mark)), figure);
        }
        return new PerMachine(given.buildKeepingLast());
    }

    /** Empty if none was given. */
    OptionalDouble of(String machineType, String firstType) {
        Double exact = given.get(machineType);
        if (exact != null) {
            return OptionalDouble.of(exact);
        }
        Double plain = given.get("");
        return plain != null
                ? OptionalDouble.of(plain * ratio(machineType, firstType))
                : given.entrySet().stream()
                        .mapToDouble(known -> known.getValue() * ratio(machineType, known.getKey()))
                        .findFirst();
    }

    static boolean areComparable(String machineType, String other) {
        return machineType.equals(other)
                || Stream.of(machineType, other)
                        .allMatch(type -> MachineTypes.sustainedCores(type).isPresent());
    }

    /** 1 unless both names tell their vCPUs. */
    static double ratio(String machineType, String other) {
        OptionalDouble own = MachineTypes.sustainedCores(machineType);
        OptionalDouble others = MachineTypes.sustainedCores(other);
        return own.isPresent() && others.isPresent() ? own.getAsDouble() / others.getAsDouble() : 1;
    }
}
