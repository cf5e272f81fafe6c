package dev.drover.terraform;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.drover.client.ClientException;
import dev.drover.client.Connection;
import dev.drover.client.Resources;
import dev.drover.hcl.Block;
import dev.drover.hcl.Complaint;
import dev.drover.hcl.HclResource;
import dev.drover.hcl.Missing;
import dev.drover.hcl.Value;
import dev.drover.resources.Problems;
import dev.drover.resources.Spans;
import dev.drover.terraform.protocol.Plugin;
import dev.drover.terraform.protocol.Plugin.Outcome;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.PerInstanceConfig;
import dev.drover.v1.ProviderWait;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** Creates, reads, updates and deletes any kind of resource for Terraform. */
final class ManagedResource<T extends Message> implements Plugin.ResourceType {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(15);
    private static final int PREFIXED_NAME_DIGITS = 9;

    private final HclResource<T> type;
    private final Session session;
    private final Planner planner;
    private final GroupWaits waits;

    ManagedResource(HclResource<T> type, Session session) {
        this.type = type;
        this.session = session;
        planner = new Planner(type, session);
        waits = new GroupWaits(session);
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
    public Optional<Supplier<List<Complaint>>> serverCheck(Value prior, Value config, Plugin.Planned planned) {
        return new PlaceChecks(type, session).of(prior, config, planned);
    }

    @Override
    public Outcome read(Value state, ByteString privateState) {
        return attempt(
                Outcome.of(state, privateState),
                state,
                () -> session.call(Session.READ_TIMEOUT, server -> {
                    ByteString mark = storeMark(server, privateState);
                    return Outcome.of(
                            api(server)
                                    .find(path(state))
                                    .filter(found -> stays(server, found))
                                    .map(found ->
                                            States.refresh(schema(), state, type.asStored(state), type.encode(found)))
                                    .orElse(Missing.NULL),
                            mark);
                }));
    }

    /** A group that is being deleted is waited for, so that the plan can create it again. */
    private boolean stays(Connection server, T resource) {
        if (!(resource instanceof InstanceGroupManager group)
                || !group.getStatus().getDeleting()) {
            return true;
        }
        api(server).awaitDeletion(group.getPath(), group.getEtag());
        return false;
    }

    @Override
    public Outcome adopt(String id) {
        return attempt(
                Outcome.of(Missing.NULL, ByteString.EMPTY),
                Missing.NULL,
                () -> session.call(
                        Session.READ_TIMEOUT,
                        server -> Outcome.of(
                                type.asWritten(new Lookup<>(type, session).find(server, id)),
                                storeMark(server, ByteString.EMPTY))));
    }

    @Override
    public Outcome apply(Value prior, Value planned, Value config, ByteString privateState) {
        Outcome unchanged = Outcome.of(prior, privateState);
        if (planned.isNull()) {
            return delete(unchanged);
        }
        Duration timeout = timeout(planned, prior.isNull() ? "create" : "update");
        // Both are fixed before the first try, so that a second makes nothing twice.
        T request = withWait(request(prior, planned, config), planned, timeout);
        String requestId = UUID.randomUUID().toString();
        AtomicReference<T> answer = new AtomicReference<>(request);
        Outcome written = attempt(
                unchanged,
                config,
                () -> session.write(timeout, server -> {
                    ByteString mark = storeMark(server, prior.isNull() ? ByteString.EMPTY : privateState);
                    T stored = prior.isNull()
                            ? api(server).create(request, requestId)
                            : type.kind().isUpdatable()
                                    ? api(server).update(request)
                                    : api(server).get(path(prior));
                    answer.set(stored);
                    return Outcome.of(States.complete(schema(), planned, type.encode(stored)), mark);
                }));
        if (!written.complaints().isEmpty()) {
            return written;
        }
        Value ownTimeout = planned.get("timeouts").get(prior.isNull() ? "create" : "update");
        // A group that gets its instances from an autoscaler or from configs is applied first, and has none to wait for
        // then.
        return attempt(written, config, () -> switch (requireNonNull(answer.get())) {
            case InstanceGroupManager group
            when group.hasProviderWait() ->
                Outcome.of(
                        States.complete(
                                schema(), planned, type.encode(type.kind().cast(waits.await(group, timeout)))),
                        written.privateState());
            case Autoscaler autoscaler -> awaitGroup(autoscaler.getTarget(), ownTimeout, written);
            case PerInstanceConfig instance -> awaitGroup(instance.getInstanceGroupManager(), ownTimeout, written);
            default -> written;
        });
    }

    private Outcome awaitGroup(String group, Value ownTimeout, Outcome written) {
        waits.awaitIfAsked(group, Spans.parse(ownTimeout.textOrEmpty()));
        return written;
    }

    private T withWait(T request, Value planned, Duration timeout) {
        if (!(request instanceof InstanceGroupManager group)
                || !planned.get("wait_for_instances").equals(new Value.Bool(true))) {
            return request;
        }
        return type.kind()
                .cast(group.toBuilder()
                        .setProviderWait(ProviderWait.newBuilder()
                                .setUpdated(planned.get("wait_for_instances_status")
                                        .textOrEmpty()
                                        .equals("UPDATED"))
                                .setTimeoutMillis(timeout.toMillis()))
                        .build());
    }

    private Outcome delete(Outcome unchanged) {
        Value prior = unchanged.state();
        List<Complaint> refusal = Planner.refusalToDelete(prior);
        if (!refusal.isEmpty()) {
            return new Outcome(prior, unchanged.privateState(), refusal);
        }
        if (prior.get("deletion_policy").textOrEmpty().equals("ABANDON")) {
            return Outcome.of(Missing.NULL, unchanged.privateState());
        }
        return attempt(
                unchanged,
                prior,
                () -> session.call(timeout(prior, "delete"), server -> {
                    ByteString mark = storeMark(server, unchanged.privateState());
                    api(server).delete(path(prior));
                    return Outcome.of(Missing.NULL, mark);
                }));
    }

    /** From the configuration, so that what the user leaves to the server is not overwritten with an old reading. */
    private T request(Value prior, Value planned, Value config) {
        Value.Obj located = type.located(config, planned::get);
        if (config.get("name_prefix") instanceof Value.Text(String prefix)) {
            String suffix =
                    HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong(), PREFIXED_NAME_DIGITS);
            located = located.with("name", prior.isNull() ? new Value.Text(prefix + suffix) : prior.get("name"));
        }
        return type.decode(located, new Problems());
    }

    /**
     * The id of the server's store, as Terraform's private state.
     *
     * @param stored the private state so far, which must name the same store: in any other, the resource would look deleted
     */
    private static ByteString storeMark(Connection server, ByteString stored) {
        // JSON, since Terraform's tools expect private state to be that.
        ByteString mark =
                ByteString.copyFromUtf8("{\"store\":\"" + server.info().getStoreId() + "\"}");
        if (!stored.isEmpty() && !stored.equals(mark)) {
            throw new ClientException(
                    "This state was made on another Drover server than the one at " + server.target()
                            + ". Point the provider at that server (`eval \"$(drover env --data-dir DIR)\"`). If it is gone for good, forget the resource with `terraform state rm`.");
        }
        return mark;
    }

    private Outcome attempt(Outcome soFar, Value config, Supplier<Outcome> work) {
        try {
            return work.get();
        } catch (ClientException e) {
            return new Outcome(soFar.state(), soFar.privateState(), List.of(Failures.explain(e)));
        } catch (StatusRuntimeException e) {
            return new Outcome(
                    soFar.state(), soFar.privateState(), new Failures(type, session).explain(e, soFar.state(), config));
        }
    }

    private Resources<T> api(Connection server) {
        return server.resources(type.kind().prototype());
    }

    static String path(Value state) {
        return state.get("id").textOrEmpty();
    }

    private static Duration timeout(Value state, String step) {
        return Spans.parse(state.get("timeouts").get(step).textOrEmpty()).orElse(DEFAULT_TIMEOUT);
    }
}
