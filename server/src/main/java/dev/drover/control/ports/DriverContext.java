package dev.drover.control.ports;

import java.time.Instant;

/** What the control plane offers to a driver. */
public interface DriverContext {
    /** May be called from any thread. */
    void report(Driver.Report report);

    void report(String zone, ZoneReport report);

    /**
     * Delivers a report once the server's clock, which may be an emulator's, reaches a time. May only be called from
     * inside a call to the driver.
     */
    default void reportAt(Instant time, Driver.Report report) {
        report(report);
    }
}
