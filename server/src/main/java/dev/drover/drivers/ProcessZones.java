package dev.drover.drivers;

import static java.util.stream.Collectors.groupingBy;

import dev.drover.control.ports.Driver;
import dev.drover.state.Ending;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Drives each process zone where it is: on this server's machine, or through the standby on whose machine it lies. */
public final class ProcessZones implements Driver {
    private final String host;
    private final Driver own;
    private final Driver standbys;
    private final Set<String> ownZones = ConcurrentHashMap.newKeySet();

    public ProcessZones(String host, Driver own, Driver standbys) {
        this.host = host;
        this.own = own;
        this.standbys = standbys;
    }

    private Driver of(String zone) {
        return ownZones.contains(zone) ? own : standbys;
    }

    @Override
    public void attach(Zone zone) {
        if (zone.getHost().equals(host)) {
            ownZones.add(zone.getName());
        }
        of(zone.getName()).attach(zone);
    }

    @Override
    public void detach(String zone) {
        of(zone).detach(zone);
        ownZones.remove(zone);
    }

    @Override
    public void start(Launch launch) {
        of(launch.run().zone()).start(launch);
    }

    @Override
    public void suspend(Launch launch) {
        of(launch.run().zone()).suspend(launch);
    }

    @Override
    public void stop(Run run, Duration grace, Ending ending) {
        of(run.zone()).stop(run, grace, ending);
    }

    @Override
    public void measure(List<Run> runs) {
        runs.stream().collect(groupingBy(run -> of(run.zone()))).forEach(Driver::measure);
    }

    @Override
    public String output(Launch launch) {
        return of(launch.run().zone()).output(launch);
    }

    @Override
    public void close() {
        own.close();
        standbys.close();
    }
}
