package dev.drover.simulate;

import com.google.protobuf.Message;
import dev.drover.resources.Kind;
import dev.drover.v1.Zone;
import java.util.List;

/** An emulator into which a plan is loaded. */
public interface Destination {
    List<Zone> zones();

    /** @throws Refusal if the emulator does not accept it */
    void put(Kind<?> kind, Message resource);
}
