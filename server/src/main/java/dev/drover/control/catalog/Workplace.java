package dev.drover.control.catalog;

import dev.drover.control.loop.ControlLoop;
import dev.drover.control.loop.Reconciler;
import dev.drover.control.loop.Timeline;
import dev.drover.control.ports.Faults;
import dev.drover.control.state.Fleet;
import java.util.random.RandomGenerator;

/**
 * What every use case works with.
 *
 * @param host this server's name
 */
public record Workplace(
        Fleet fleet,
        ControlLoop loop,
        Timeline timeline,
        Reconciler reconciler,
        RandomGenerator random,
        String host,
        Faults faults) {}
