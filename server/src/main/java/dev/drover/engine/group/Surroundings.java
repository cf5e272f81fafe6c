package dev.drover.engine.group;

import dev.drover.engine.capacity.Ledger;
import dev.drover.engine.capacity.Supply;
import dev.drover.v1.HealthCheck;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.PerInstanceConfig;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/** What lies outside a group and bears on it. It does not change during a pass. */
public interface Surroundings extends Supply {
    InstanceTemplate template(String path);

    Ledger ledger();

    boolean instanceExists(String path);

    /** The zones in which a run of this name is taken to be alive, though it is no longer the group's instance. */
    List<String> zonesWithStray(String group, String instance);

    /** The zones that can reach the data of a deleted instance of this name, with the one that it was in first. */
    List<String> zonesWithData(String group, String instance);

    /** A zone for each copy of that data, if there are several and none is known to be the newest; otherwise none. */
    List<String> zonesWithRivalData(String group, String instance);

    HealthCheck healthCheck(String path);

    Collection<PerInstanceConfig> configsOf(String group);

    /** The longest draining timeout of the backend services that a group is in; 0 if it is in none. */
    Duration balancerDraining(String group);
}
