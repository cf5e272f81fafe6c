package dev.drover.drivers;

import com.google.gson.GsonBuilder;
import dev.drover.control.ports.Driver;
import dev.drover.resources.InstanceVariables;
import dev.drover.resources.Paths;
import dev.drover.resources.ZoneSettings;
import dev.drover.v1.ZoneRestrictions;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/** What is the same for an instance on any driver that runs commands. */
public final class Conventions {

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

    /** A group can be made before its zone has said what it refuses, so each start is checked too. */
    public static void check(ZoneRestrictions zone, Driver.Launch launch) throws IOException {
        for (String setting : ZoneSettings.usedBy(launch.properties()).keySet()) {
            // A request for megahertz limits nothing, so a group that has one does no harm by running on.
            if (zone.containsRefusedSettings(setting) && !setting.equals(ZoneSettings.CPU_MHZ)) {
                throw new IOException(
                        "the zone cannot honour " + setting + ": " + zone.getRefusedSettingsOrThrow(setting));
            }
        }
    }
}
