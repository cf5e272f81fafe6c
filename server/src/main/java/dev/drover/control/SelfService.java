package dev.drover.control;

import com.google.protobuf.Empty;
import dev.drover.control.catalog.Workplace;
import dev.drover.control.ports.Driver;
import dev.drover.control.state.Fleet;
import dev.drover.engine.group.GroupViews;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import dev.drover.state.Instance;
import dev.drover.v1.ActRequest;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.WriteMetricRequest;
import dev.drover.v1.WriteMetricResponse;
import java.util.concurrent.CompletableFuture;

/** What an instance may do with its own token: only things about itself, and only while that run lasts. */
public final class SelfService {
    private final Workplace at;
    private final Fleet fleet;
    private final ScalingOperations scaling;

    SelfService(Workplace at, ScalingOperations scaling) {
        this.at = at;
        this.scaling = scaling;
        fleet = at.fleet();
    }

    private Instance current(Driver.Run run) {
        return fleet.run(run.path(), run.id(), run.incarnation())
                .orElseThrow(
                        () -> new Refusal(Refusal.Code.NOT_FOUND, "The run that this token belongs to has ended."));
    }

    public CompletableFuture<ManagedInstance> describe(Driver.Run run) {
        return at.loop().read(() -> GroupViews.instance(current(run), fleet.snapshot(run.group())));
    }

    public CompletableFuture<Empty> busy(Driver.Run run) {
        return act(run, ActRequest.Verb.BUSY);
    }

    public CompletableFuture<Empty> idle(Driver.Run run) {
        return act(run, ActRequest.Verb.IDLE);
    }

    public CompletableFuture<Empty> retire(Driver.Run run) {
        return act(run, ActRequest.Verb.RETIRE);
    }

    private CompletableFuture<Empty> act(Driver.Run run, ActRequest.Verb verb) {
        return at.loop()
                .change(
                        () -> at.reconciler()
                                .act(ActRequest.newBuilder()
                                        .setPath(run.group())
                                        .setVerb(verb)
                                        .addInstances(current(run).getName())
                                        .build()),
                        Empty::getDefaultInstance);
    }

    public CompletableFuture<WriteMetricResponse> writeMetric(Driver.Run run, WriteMetricRequest sample) {
        return scaling.writeMetric(
                () -> current(run).getGroup(),
                sample.toBuilder().setInstance(Paths.name(run.path())).build());
    }
}
