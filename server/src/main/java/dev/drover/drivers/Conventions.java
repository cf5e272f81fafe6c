package dev.drover.drivers;

import com.google.gson.GsonBuilder;
import dev.drover.control.ports.Driver;
import dev.drover.resources.InstanceVariables;
import dev.drover.resources.Paths;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/** What is the same for an instance on any driver that runs commands. */
public final class Conventions {
    public static final String DEFAULT_USER = "nobody";

    /** Tells a command that works from one that exits at once. */
    public static final Duration PROBATION = Duration.ofSeconds(1);

    private Conventions() {}

    public static Map<String, String> variables(Driver.Launch launch) {
        return Map.of(
                InstanceVariables.INSTANCE,
                Paths.name(launch.run().path()),
                InstanceVariables.ZONE,
                launch.zone().getName(),
                "LANG",
                "C.UTF-8");
    }

    public static String metadataFile(Driver.Launch launch) {
        return new GsonBuilder()
                        .disableHtmlEscaping()
                        .create()
                        .toJson(new TreeMap<>(launch.properties().getMetadataMap()))
                + "\n";
    }
}
