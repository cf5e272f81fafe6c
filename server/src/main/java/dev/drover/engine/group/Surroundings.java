package dev.drover.engine.group;

import dev.drover.engine.capacity.Ledger;
import dev.drover.engine.capacity.Supply;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.PerInstanceConfig;
import java.time.Duration;
import java.util.Collection;

/** What lies outside a group and bears on it. It does not change during a pass. */
public interface Surroundings extends Supply {
    InstanceTemplate template(String path);

    Ledger ledger();

    boolean instanceExists(String path);

    /** How many of a group's instances run without the store's knowledge. */
    int unknownInstances(String group);

    Collection<PerInstanceConfig> configsOf(String group);

    /** The longest draining timeout of the backend services that a group is in; 0 if it is in none. */
    Duration balancerDraining(String group);
}
