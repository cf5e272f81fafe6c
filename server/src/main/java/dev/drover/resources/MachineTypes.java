package dev.drover.resources;

import static java.util.Objects.requireNonNullElse;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a machine type's name says about it. */
public final class MachineTypes {
    private static final Pattern CORES = Pattern.compile("(?:.*-)?custom-(\\d{1,4})-.*|\\w+-[a-z]+-(\\d{1,4})(?:-.*)?");
    private static final Set<String> TWO_SHARED_CORES = Set.of("e2-micro", "e2-small", "e2-medium");

    // It is asked at each placement.
    private static final LoadingCache<String, Integer> KNOWN =
            CacheBuilder.newBuilder().maximumSize(1000).build(CacheLoader.from(MachineTypes::parse));

    private MachineTypes() {}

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
