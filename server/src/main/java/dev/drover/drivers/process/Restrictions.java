package dev.drover.drivers.process;

import dev.drover.resources.ZoneSettings;
import dev.drover.v1.ZoneRestrictions;

/** What a machine's process zones cannot do, or cannot guarantee. */
final class Restrictions {
    private static final String DELEGATE = "Run the server or agent from drover.service, on a machine with cgroup v2";

    private Restrictions() {}

    static ZoneRestrictions of(Cgroups cgroups) {
        ZoneRestrictions.Builder zone = ZoneRestrictions.newBuilder()
                .putRefusedSettings(ZoneSettings.IMAGE, "it runs processes. Use Nomad zones")
                .putRefusedSettings(
                        ZoneSettings.CPU_MHZ, "only Nomad reserves megahertz. Remove it, or write cpu_cores")
                .setOnlyUser(Accounts.onlyUser().orElse(""));
        if (!cgroups.canLimitCpu()) {
            zone.putRefusedSettings(
                    ZoneSettings.CPU_CORES, "it has no CPU controller. " + DELEGATE + ", or remove the setting");
        }
        if (!cgroups.exist()) {
            zone.addCaveats(
                    "No cgroup can be made, so a process that hides on purpose can outlive its instance, and the CPU of short-lived orphans is not counted.");
        }
        if (!cgroups.canLimitMemory()) {
            zone.addCaveats(
                    "With no memory controller, memory_mb is checked twice a second, and only while the server or agent runs.");
        }
        if (!cgroups.canLimitCpu()) {
            zone.addCaveats("With no CPU controller, cpu_cores is refused.");
        }
        return zone.build();
    }
}
