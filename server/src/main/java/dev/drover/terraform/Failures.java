package dev.drover.terraform;

import static java.util.stream.Collectors.joining;

import com.google.rpc.BadRequest;
import dev.drover.client.ClientException;
import dev.drover.client.Connection;
import dev.drover.hcl.Complaint;
import dev.drover.hcl.HclResource;
import dev.drover.hcl.HclResources;
import dev.drover.hcl.Spelling;
import dev.drover.hcl.Value;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Kinds;
import dev.drover.resources.Paths;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.ManagedInstance;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Turns a failed call into what Terraform shows: the attribute, the cause and the remedy. */
final class Failures {
    private final HclResource<?> type;
    private final Session session;

    Failures(HclResource<?> type, Session session) {
        this.type = type;
        this.session = session;
    }

    static Complaint explain(ClientException failure) {
        return Complaint.error("Drover cannot do this", String.valueOf(failure.getMessage()));
    }

    static Complaint explain(StatusRuntimeException failure) {
        return Complaint.error(
                "The call to the Drover server failed",
                String.valueOf(failure.getStatus().getDescription()));
    }

    List<Complaint> explain(StatusRuntimeException failure, Value state, Value config) {
        List<Complaint> complaints = new ArrayList<>();
        for (BadRequest.FieldViolation violation : Connection.violations(failure)) {
            Spelling spelling = type.spell(FieldPath.of(violation.getField()), config);
            complaints.add(Complaint.invalid(
                    spelling,
                    violation.getDescription().replace("'" + violation.getField() + "'", "'" + spelling.name() + "'")));
        }
        if (!complaints.isEmpty()) {
            return List.copyOf(complaints);
        }
        String cause = failure.getStatus().getDescription();
        return List.of(
                switch (failure.getStatus().getCode()) {
                    case DEADLINE_EXCEEDED ->
                        Complaint.error(
                                "Timed out",
                                "The server has not finished, and goes on working. Raise the limit in a timeouts block if it needs longer."
                                        + lastError(state));
                    case CANCELLED ->
                        Complaint.error("Interrupted", "The server goes on with any change that it had accepted.");
                    case ALREADY_EXISTS ->
                        Complaint.error(
                                "Already exists",
                                cause + "\n\nGive it another name, or adopt it with `terraform import ADDRESS NAME`."
                                        + replacementAdvice());
                    case FAILED_PRECONDITION ->
                        Complaint.error("The Drover server refused", cause + replacementAdvice());
                    default -> explain(failure);
                });
    }

    private String replacementAdvice() {
        return type.schema().members().stream().anyMatch(member -> member.name().equals("name_prefix"))
                ? "\n\n" + HclResources.REPLACEMENT_REMEDY
                : "";
    }

    private String lastError(Value state) {
        if (state.isNull()
                || !List.of(Kinds.GROUP, Kinds.AUTOSCALER, Kinds.INSTANCE_CONFIG)
                        .contains(type.kind())) {
            return "";
        }
        try {
            return session.call(Duration.ofSeconds(5), server -> {
                String path = ManagedResource.path(state);
                String group = type.kind().equals(Kinds.AUTOSCALER)
                        ? server.resources(Autoscaler.getDefaultInstance())
                                .get(path)
                                .getTarget()
                        : path.replaceFirst("/perInstanceConfigs/.*", "");
                GroupStatus status = server.resources(InstanceGroupManager.getDefaultInstance())
                        .get(group)
                        .getStatus();
                Stream<String> error = server.instancesOf(group).stream()
                        .filter(ManagedInstance::hasLastAttempt)
                        .map(instance -> "The last error of " + instance.getName() + ": "
                                + instance.getLastAttempt().getErrors(0).getMessage())
                        .limit(1);
                return Stream.concat(status.getProblemsList().stream(), error)
                        .collect(joining(
                                "\n\n",
                                "\n\nThe group '%s' has %d of %d instances serving.\n\n"
                                        .formatted(Paths.name(group), status.getServing(), status.getTargetSize()),
                                ""))
                        .stripTrailing();
            });
        } catch (ClientException | StatusRuntimeException _) {
            return "\n\nThe server does not answer.";
        }
    }
}
