package dev.drover.terraform;

import com.google.rpc.BadRequest;
import dev.drover.client.Connection;
import dev.drover.hcl.HclResource;
import dev.drover.hcl.Spelling;
import dev.drover.hcl.Value;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Kinds;
import dev.drover.terraform.protocol.Plugin.Complaint;
import dev.drover.v1.ManagedInstance;
import io.grpc.StatusRuntimeException;
import java.util.ArrayList;
import java.util.List;

/** Turns a failed call into what Terraform shows: the attribute, the cause and the remedy. */
final class Failures {
    private final HclResource<?> type;
    private final Session session;

    Failures(HclResource<?> type, Session session) {
        this.type = type;
        this.session = session;
    }

    List<Complaint> explain(StatusRuntimeException failure, Value state, Value config) {
        List<Complaint> complaints = new ArrayList<>();
        for (BadRequest.FieldViolation violation : Connection.violations(failure)) {
            Spelling spelling = type.spell(FieldPath.of(violation.getField()), config);
            complaints.add(Planner.complaint(
                    spelling,
                    violation.getDescription().replace("'" + violation.getField() + "'", "'" + spelling.name() + "'")));
        }
        if (!complaints.isEmpty()) {
            return complaints;
        }
        return List.of(
                switch (failure.getStatus().getCode()) {
                    case DEADLINE_EXCEEDED ->
                        new Complaint(
                                "Timed out",
                                "The server has not finished, and goes on working. Raise the limit in a timeouts block if it needs longer."
                                        + lastError(state),
                                FieldPath.ROOT);
                    case CANCELLED ->
                        new Complaint(
                                "Interrupted",
                                "The server goes on with any change that it had accepted.",
                                FieldPath.ROOT);
                    case ALREADY_EXISTS ->
                        new Complaint(
                                "Already exists",
                                session.connection().explain(failure)
                                        + ". Give it another name, or adopt it with `terraform import ADDRESS PATH`."
                                        + replacementAdvice(),
                                FieldPath.ROOT);
                    case FAILED_PRECONDITION ->
                        new Complaint(
                                "The Drover server refused",
                                session.connection().explain(failure) + replacementAdvice(),
                                FieldPath.ROOT);
                    default ->
                        new Complaint(
                                "The call to the Drover server failed",
                                session.connection().explain(failure),
                                FieldPath.ROOT);
                });
    }

    private String replacementAdvice() {
        return type.schema().members().stream().anyMatch(member -> member.name().equals("name_prefix"))
                ? "\n\nTo replace one that is in use, give it name_prefix in place of name, and lifecycle { create_before_destroy = true }."
                : "";
    }

    private String lastError(Value state) {
        if (!type.kind().equals(Kinds.GROUP) || state.isNull()) {
            return "";
        }
        try {
            return session.within(
                    ManagedResource.READ_TIMEOUT,
                    () -> session.connection().instancesOf(ManagedResource.path(state)).stream()
                            .filter(ManagedInstance::hasLastAttempt)
                            .map(instance -> "\n\nThe last error of " + instance.getName() + ": "
                                    + instance.getLastAttempt().getErrors(0).getMessage())
                            .findFirst()
                            .orElse(""));
        } catch (StatusRuntimeException e) {
            return "\n\n" + session.connection().explain(e);
        }
    }
}
