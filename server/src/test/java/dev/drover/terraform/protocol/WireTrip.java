package dev.drover.terraform.protocol;

import dev.drover.hcl.Value;
import dev.drover.hcl.ValueType;

/** A value as it arrives from Terraform. */
public final class WireTrip {
    private WireTrip() {}

    public static Value of(Value value, ValueType type) {
        return WireValues.unpack(WireValues.pack(value), type);
    }
}
