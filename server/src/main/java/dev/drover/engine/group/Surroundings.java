package dev.drover.engine.group;

import dev.drover.engine.capacity.Ledger;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.Zone;

/** What lies outside a group and bears on it. It does not change during a pass. */
public interface Surroundings {
    InstanceTemplate template(String path);

    Zone zone(String name);

    Ledger ledger();

    boolean instanceExists(String path);
}
