package dev.drover.resources;

import dev.drover.v1.InstanceProperties;
import dev.drover.v1.InstanceResources;
import java.util.Map;
import java.util.TreeMap;

/** The settings of a template that only some zones can honour. */
public final class ZoneSettings {
    public static final String IMAGE = "container_image";
    public static final String CPU_MHZ = "resources.cpu_mhz";
    public static final String CPU_CORES = "resources.cpu_cores";
    public static final String MEMORY = "resources.memory_mb";

    private ZoneSettings() {}

    /** Those that are set, with their values. */
    public static Map<String, Object> usedBy(InstanceProperties properties) {
        InstanceResources resources = properties.getResources();
        Map<String, Object> used = new TreeMap<>();
        if (!properties.getContainerImage().isEmpty()) {
            used.put(IMAGE, properties.getContainerImage());
        }
        if (resources.hasCpuMhz()) {
            used.put(CPU_MHZ, resources.getCpuMhz());
        }
        if (resources.hasCpuCores()) {
            used.put(CPU_CORES, resources.getCpuCores());
        }
        if (resources.hasMemoryMb()) {
            used.put(MEMORY, resources.getMemoryMb());
        }
        return used;
    }
}
