package dev.drover.terraform;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.v1.GetRequest;
import dev.drover.v1.InstanceGroupManager;
import java.time.Duration;
import java.util.Optional;

/** Carries out {@code wait_for_instances}. */
record GroupWaits(Session session) {

    @CanIgnoreReturnValue
    InstanceGroupManager await(InstanceGroupManager group, Duration timeout) {
        GetRequest request = GetRequest.newBuilder().setPath(group.getPath()).build();
        return session.call(
                timeout,
                server -> group.getProviderWait().getUpdated()
                        ? server.instances().waitUntilUpdated(request)
                        : server.instances().waitUntilStable(request));
    }

    /** @param timeout by default that of the group's last change */
    void awaitIfAsked(String path, Optional<Duration> timeout) {
        session.call(
                        Session.READ_TIMEOUT,
                        server -> server.resources(InstanceGroupManager.getDefaultInstance())
                                .find(path))
                .filter(InstanceGroupManager::hasProviderWait)
                .ifPresent(group -> await(
                        group,
                        timeout.orElse(Duration.ofMillis(group.getProviderWait().getTimeoutMillis()))));
    }
}
