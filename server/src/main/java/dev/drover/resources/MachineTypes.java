package dev.drover.resources;

import static java.util.Objects.requireNonNullElse;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a machine type's name says about it. */
public final class MachineTypes {
    /** How the made-up outputs of a remote state begin. */
    public static final String MADE_UP = "made-up-";

    private static final Pattern CORES = Pattern.compile("(?:.*-)?custom-(\\d{1,4})-.*|\\w+-[a-z]+-(\\d{1,4})(?:-.*)?");
    private static final Set<String> TWO_SHARED_CORES = Set.of("e2-micro", "e2-small", "e2-medium");

    private static final Map<String, Double> SHARES =
            Map.of("f1-micro", 0.2, "g1-small", 0.5, "e2-micro", 0.25, "e2-small", 0.5, "e2-medium", 1.0);
    private static final String FAMILY = "[a-z]{1,2}\\d[a-z]{0,2}";
    private static final Pattern GOOGLE_NAME = Pattern.compile(FAMILY
            + "-(standard|high(cpu|mem|gpu|tpu)|(mega|ultra|hyper)mem|(mega|ultra|edge|max)gpu)-(1|\\d*[02468]|\\d+[gt])(-[a-z]+)*"
            + "|(" + FAMILY + "-)?custom-(\\d+|micro|small|medium)-\\d+(-ext)?|x\\d-\\d+-\\d+t-metal");

    // It is asked at each placement.
    private static final LoadingCache<String, Integer> KNOWN =
            CacheBuilder.newBuilder().maximumSize(1000).build(CacheLoader.from(MachineTypes::parse));

    private MachineTypes() {}

    /** Whether Compute Engine could have a machine type of this name. New families appear, so any is accepted. */
    public static boolean isPlausible(String machineType) {
        String name = Paths.name(machineType);
        return SHARES.containsKey(name) || GOOGLE_NAME.matcher(name).matches();
    }

    /** The vCPUs that it can use for good, which for a shared core is less than it shows. Empty if the name does not say. */
    public static OptionalDouble sustainedCores(String machineType) {
        String name = Paths.name(machineType);
        Double share = SHARES.get(name);
        return share != null
                ? OptionalDouble.of(share)
                : CORES.matcher(name).matches() ? OptionalDouble.of(cores(name)) : OptionalDouble.empty();
    }

    /** The number in a name such as {@code n2-standard-8} or {@code custom-4-8192}; 1 if the name has none. */
    public static int cores(String machineType) {
        return KNOWN.getUnchecked(machineType);
    }

    private static int parse(String machineType) {
        String name = Paths.name(machineType);
        Matcher cores = CORES.matcher(name);
        if (cores.matches()) {
            return Math.max(1, Integer.parseInt(requireNonNullElse(cores.group(1), cores.group(2))));
        }
        return TWO_SHARED_CORES.contains(name) ? 2 : 1;
    }
}
