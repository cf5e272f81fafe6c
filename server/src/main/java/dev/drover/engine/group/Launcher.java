package dev.drover.engine.group;

import com.google.common.base.Suppliers;
import dev.drover.state.Claim;
import dev.drover.state.Instance;
import dev.drover.state.Instance.Phase;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.Reason;
import java.util.function.Supplier;

/** Finds room for the instances that wait, and starts them. */
final class Launcher {
    private final Draft draft;

    Launcher(Draft draft) {
        this.draft = draft;
    }

    void launchWaiting() {
        Supplier<Placer> placer = Suppliers.memoize(() -> new Placer(draft));
        for (Instance instance : draft.where(each -> each.getPhase() == Phase.WAITING)) {
            if (draft.wake.reached(instance.getRetryAt())) {
                launch(failedFirstStart(instance) ? moved(instance, placer.get()) : instance);
            }
        }
    }

    private static boolean failedFirstStart(Instance instance) {
        return instance.getAction() == InstanceAction.Value.CREATING && instance.hasClaim();
    }

    private Instance moved(Instance instance, Placer placer) {
        return placer.elsewhere(instance)
                .map(choice -> instance.toBuilder()
                        .setZone(choice.zone())
                        .setPlacement(choice.reason(Reason.Cause.CREATION_FAILED))
                        .clearClaim()
                        .build())
                .orElse(instance);
    }

    /** Starts the instance in its zone, or leaves it waiting there with the reason. */
    void launch(Instance instance) {
        if (instance.hasClaim() || draft.room.free(instance.getZone()) > 0) {
            draft.put(instance.toBuilder()
                    .setClaim(Claim.newBuilder().setZone(instance.getZone()))
                    .setPhase(Phase.STARTING)
                    .setIncarnation(instance.getIncarnation() + 1)
                    .setLaunchedAt(draft.now())
                    .clearRetryAt());
            return;
        }
        draft.waitForRoom();
        ErrorDetail shortage = draft.room.shortage(draft.spec.getProject(), instance.getZone());
        if (!shortage.equals(instance.getLastError())) {
            draft.recordError(instance, shortage);
            draft.put(instance.toBuilder().setLastError(shortage));
        }
    }
}
