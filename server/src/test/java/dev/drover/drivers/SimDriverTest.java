package dev.drover.drivers;

import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;

class SimDriverTest extends DriverContract {
    @Override
    protected Driver open(DriverContext context) {
        return new SimDriver(context);
    }
}
