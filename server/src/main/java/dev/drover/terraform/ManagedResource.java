package dev.drover.terraform;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.drover.client.ClientException;
import dev.drover.client.Resources;
import dev.drover.hcl.Block;
import dev.drover.hcl.HclResource;
import dev.drover.hcl.Missing;
import dev.drover.hcl.Value;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Problems;
import dev.drover.resources.Spans;
import dev.drover.terraform.protocol.Plugin;
import dev.drover.terraform.protocol.Plugin.Complaint;
import dev.drover.terraform.protocol.Plugin.Outcome;
import dev.drover.v1.GetRequest;
import dev.drover.v1.InstanceGroupManager;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/** Creates, reads, updates and deletes any kind of resource for Terraform. */
final class ManagedResource<T extends Message> implements Plugin.ResourceType {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(15);
    private static final int PREFIXED_NAME_DIGITS = 9;
    static final Duration READ_TIMEOUT = Duration.ofMinutes(1);

    private final HclResource<T> type;
    private final Session session;
    private final Planner planner;

    ManagedResource(HclResource<T> type, Session session) {
        this.type = type;
        this.session = session;
        planner = new Planner(type, session);
    }

    @Override
    public Block schema() {
        return type.schema();
    }

    @Override
    public List<Complaint> validate(Value config) {
        return planner.validate(config);
    }

    @Override
    public Plugin.Planned plan(Value prior, Value config) {
        return planner.plan(prior, config);
    }

    @Override
    public Outcome read(Value state, ByteString privateState) {
        return attempt(new Outcome(state, privateState, List.of()), state, READ_TIMEOUT, () -> {
            ByteString mark = session.storeMark(privateState);
            Value refreshed = api().find(path(state))
                    .filter(this::stays)
                    .map(found -> States.refresh(schema(), state, type.asStored(state), type.encode(found)))
                    .orElse(Missing.NULL);
            return new Outcome(refreshed, mark, List.of());
        });
    }

    /** A group that is being deleted is waited for, so that the plan can create it again. */
    private boolean stays(T resource) {
        if (!(resource instanceof InstanceGroupManager group)
                || !group.getStatus().getDeleting()) {
            return true;
        }
        session.connection().resources(group).awaitDeletion(group.getPath(), group.getEtag());
        return false;
    }

    @Override
    public Outcome adopt(String id) {
        return attempt(
                new Outcome(Missing.NULL, ByteString.EMPTY, List.of()),
                Missing.NULL,
                READ_TIMEOUT,
                () -> new Outcome(type.asWritten(api().get(id)), session.storeMark(ByteString.EMPTY), List.of()));
    }

    @Override
    public Outcome apply(Value prior, Value planned, Value config, ByteString privateState) {
        Outcome unchanged = new Outcome(prior, privateState, List.of());
        if (planned.isNull()) {
            return attempt(unchanged, prior, timeout(prior, "delete"), () -> {
                ByteString mark = session.storeMark(privateState);
                api().delete(path(prior));
                return new Outcome(Missing.NULL, mark, List.of());
            });
        }
        Duration timeout = timeout(planned, prior.isNull() ? "create" : "update");
        Outcome written = attempt(unchanged, config, timeout, () -> {
            ByteString mark = session.storeMark(prior.isNull() ? ByteString.EMPTY : privateState);
            return new Outcome(
                    States.complete(schema(), planned, type.encode(write(prior, planned, config))), mark, List.of());
        });
        if (!written.complaints().isEmpty()
                || !planned.get("wait_for_instances").equals(new Value.Bool(true))) {
            return written;
        }
        return attempt(written, config, timeout, () -> {
            T stable = type.kind()
                    .cast(session.connection()
                            .instances()
                            .waitUntilStable(GetRequest.newBuilder()
                                    .setPath(path(written.state()))
                                    .build()));
            return new Outcome(
                    States.complete(schema(), planned, type.encode(stable)), written.privateState(), List.of());
        });
    }

    private T write(Value prior, Value planned, Value config) {
        // From the configuration, so that what the user leaves to the server is not overwritten with an old reading.
        Value.Obj located = (Value.Obj) planner.located(config, planned::get);
        if (config.get("name_prefix") instanceof Value.Text(String prefix)) {
            located = located.with(
                    "name",
                    !prior.isNull()
                            ? prior.get("name")
                            : new Value.Text(prefix
                                    + HexFormat.of()
                                            .toHexDigits(
                                                    ThreadLocalRandom.current().nextLong(), PREFIXED_NAME_DIGITS)));
        }
        T request = type.decode(located, new Problems());
        if (prior.isNull()) {
            return api().create(request);
        }
        return type.isUpdatable() ? api().update(request) : api().get(path(prior));
    }

    private Outcome attempt(Outcome soFar, Value config, Duration timeout, Supplier<Outcome> work) {
        List<Complaint> complaints;
        try {
            return session.within(timeout, work);
        } catch (ClientException e) {
            complaints = List.of(
                    new Complaint("Cannot use the Drover server", String.valueOf(e.getMessage()), FieldPath.ROOT));
        } catch (StatusRuntimeException e) {
            complaints = new Failures(type, session).explain(e, soFar.state(), config);
        }
        return new Outcome(soFar.state(), soFar.privateState(), complaints);
    }

    private Resources<T> api() {
        return session.connection().resources(type.kind().prototype());
    }

    static String path(Value state) {
        return state.get("id").textOrEmpty();
    }

    private static Duration timeout(Value state, String step) {
        return Spans.parse(state.get("timeouts").get(step).textOrEmpty()).orElse(DEFAULT_TIMEOUT);
    }
}
