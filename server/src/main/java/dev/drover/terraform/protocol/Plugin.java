package dev.drover.terraform.protocol;

import com.google.protobuf.ByteString;
import dev.drover.hcl.Block;
import dev.drover.hcl.Complaint;
import dev.drover.hcl.Member;
import dev.drover.hcl.Value;
import dev.drover.hcl.ValueType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** What the protocol layer needs from a provider. There is one for each launch. */
public interface Plugin extends AutoCloseable {

    /** @param privateState kept by Terraform beside the state, unseen by the user */
    record Outcome(Value state, ByteString privateState, List<Complaint> complaints) {
        public static Outcome of(Value state, ByteString privateState) {
            return new Outcome(state, privateState, List.of());
        }
    }

    record Planned(Value state, List<String> replacedBy, List<Complaint> complaints) {}

    interface ResourceType {
        Block schema();

        List<Complaint> validate(Value config);

        /** The prior state is null for a new resource. */
        Planned plan(Value prior, Value config);

        /** What only the server can say against a plan. It is empty if there is nothing to ask, and blocks when it is called. */
        Optional<Supplier<List<Complaint>>> serverCheck(Value prior, Value config, Planned planned);

        /** A null state in the outcome means that the resource is gone. */
        Outcome read(Value state, ByteString privateState);

        Outcome adopt(String id);

        /** The planned state is null for a deletion. */
        Outcome apply(Value prior, Value planned, Value config, ByteString privateState);
    }

    interface DataSource {
        Block schema();

        Outcome read(Value config);
    }

    interface PureFunction {
        String summary();

        List<Member> parameters();

        ValueType result();

        /** @throws BadArgument if it cannot use one */
        Value call(List<Value> arguments);
    }

    final class BadArgument extends RuntimeException {
        final int position;

        public BadArgument(int position, String message) {
            super(message);
            this.position = position;
        }
    }

    Block settingsSchema();

    Map<String, ResourceType> resources();

    Map<String, DataSource> dataSources();

    Map<String, PureFunction> functions();

    void configure(Value settings);

    /** Ends the calls in progress, as after Ctrl-C. */
    void interrupt();

    @Override
    void close();
}
