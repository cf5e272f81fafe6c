package dev.drover.engine.group;

import com.google.common.collect.Comparators;
import dev.drover.engine.Wake;
import dev.drover.engine.capacity.Errors;
import dev.drover.resources.Fields;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import dev.drover.state.Instance;
import dev.drover.state.Instance.Phase;
import dev.drover.state.Instance.Role;
import dev.drover.v1.ActRequest;
import dev.drover.v1.Disruption.Level;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.Reason;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a user asks of particular instances. */
public final class InstanceRequests {
    public static final int MOST = 1000;
    private static final Pattern REFERENCE =
            Pattern.compile("(?:(?:(?:.*/)?projects/([^/]+)/)?zones/([^/]+)/instances/)?([^/]+)");

    private static final Set<ActRequest.Verb> ABOUT_WORK =
            EnumSet.of(ActRequest.Verb.BUSY, ActRequest.Verb.IDLE, ActRequest.Verb.RETIRE);

    private final Draft draft;
    private final ActRequest request;
    private final Lifecycle lifecycle;
    private final List<ErrorDetail> warnings = new ArrayList<>();

    public InstanceRequests(GroupSnapshot snapshot, ActRequest request, Wake wake, RandomGenerator random) {
        this.request = request;
        draft = new Draft(snapshot, wake, random);
        lifecycle = new Lifecycle(draft);
    }

    /** One for each instance that {@link #plan} passed over. */
    public List<ErrorDetail> warnings() {
        return warnings;
    }

    /** @throws Refusal if any part of the request cannot be done */
    public Plan plan() {
        int count = request.getInstancesCount();
        if (count == 0 || count > MOST) {
            throw Refusal.invalid("instances", count + " items", "Name from 1 to " + MOST + " instances.");
        }
        if (request.getVerb() == ActRequest.Verb.CREATE) {
            create();
        } else {
            ToIntFunction<Instance> intended = draft.revisions.intended(draft::active);
            new LinkedHashSet<>(request.getInstancesList())
                    .forEach(reference ->
                            member(reference).ifPresent(instance -> act(instance, intended.applyAsInt(instance))));
        }
        return draft.finish();
    }

    private Optional<Instance> member(String reference) {
        Matcher parts = REFERENCE.matcher(reference);
        boolean inScope = parts.matches()
                && (parts.group(1) == null || parts.group(1).equals(draft.spec.getProject()))
                && (parts.group(2) == null
                        || GroupRules.zones(draft.spec).contains(parts.group(2))
                        || draft.find(parts.group(3))
                                .filter(each -> each.getZone().equals(parts.group(2)))
                                .isPresent());
        if (!inScope) {
            throw Refusal.invalid(
                    "instances", reference, "Give an instance's name, or its path in the group's project and zones.");
        }
        Optional<Instance> found = draft.find(parts.group(3))
                .filter(each -> parts.group(2) == null || each.getZone().equals(parts.group(2)));
        if (found.filter(instance -> !Instances.isLeaving(instance) || ABOUT_WORK.contains(request.getVerb()))
                .isPresent()) {
            return found;
        }
        String problem = found.isEmpty()
                ? "Cannot find instance " + reference + " in the group."
                : "The instance " + reference + " was already deleted or abandoned.";
        if (!request.getSkipInstancesOnValidationError()) {
            throw Refusal.invalid(
                    "instances", reference, problem + " Leave it out, or set skip_instances_on_validation_error.");
        }
        warnings.add(Errors.of("NOT_CRITICAL_ERROR", problem).toBuilder()
                .setInstance(reference)
                .build());
        return Optional.empty();
    }

    private void act(Instance instance, int intended) {
        Reason named = Reasons.of(Reason.Cause.REQUEST, Reason.Rule.NAMED);
        switch (request.getVerb()) {
            case DELETE, ABANDON -> {
                // A superseded instance has already given its place to another.
                Sizes.change(draft.state, instance.getRole(), instance.getSuperseded() ? 0 : -1);
                if (request.getVerb() == ActRequest.Verb.DELETE) {
                    lifecycle.delete(instance, named);
                } else {
                    lifecycle.abandon(instance, named);
                }
            }
            case RECREATE -> recreate(instance, intended);
            case APPLY_UPDATES -> applyUpdates(instance, intended);
            case STOP -> assign(instance, Role.STOPPED_STANDBY);
            case SUSPEND -> assign(instance, Role.SUSPENDED_STANDBY);
            case START -> assign(instance, Role.SERVING);
            case BUSY -> takeWork(instance);
            case IDLE -> draft.put(instance.toBuilder().clearBusy());
            case RETIRE -> retire(instance, intended);
            case KILL -> new Repairs(draft).kill(instance);
            default ->
                throw Refusal.invalid(
                        "verb", null, "Write one of " + Fields.choices(ActRequest.Verb.getDescriptor()) + ".");
        }
    }

    /**
     * An instance asks before it takes a job, so that no job can begin between its being chosen and its being stopped.
     */
    private void takeWork(Instance instance) {
        if (instance.getRole() != Role.SERVING
                || (instance.getPhase() != Phase.RUNNING && instance.getPhase() != Phase.STARTING)) {
            throw new Refusal(
                    Refusal.Code.CONDITION_NOT_MET,
                    "The instance " + instance.getName() + " is draining or on standby. Take no new work.");
        }
        draft.put(instance.toBuilder().setBusy(true).setHasWorked(true));
    }

    /** For an instance whose data is missing, this is its operator's word that it may start empty. */
    private void recreate(Instance instance, int intended) {
        boolean startsEmpty = instance.getLastError().getCode().equals(Errors.DATA_MISSING);
        lifecycle.renewAfresh(startsEmpty ? instance.toBuilder().clearHasData().build() : instance, intended);
    }

    private void retire(Instance instance, int intended) {
        if (Instances.isDraining(instance) || Instances.isLeaving(instance)) {
            return;
        }
        if (draft.isStateful(instance)) {
            lifecycle.renew(instance, InstanceAction.Value.RECREATING, intended);
            return;
        }
        boolean spare = Instances.isActiveMember(instance)
                && draft.state.getTargetSize()
                        > draft.snapshot.recommendedSize().orElse(Integer.MAX_VALUE);
        Sizes.change(draft.state, instance.getRole(), spare ? -1 : 0);
        lifecycle.delete(instance, Reasons.of(Reason.Cause.RETIREMENT, Reason.Rule.NAMED));
    }

    private void applyUpdates(Instance instance, int intended) {
        Level level = Comparators.max(
                draft.revisions.disruption(instance.getRevision(), intended), request.getMinimalAction());
        Level most =
                request.hasMostDisruptiveAllowedAction() ? request.getMostDisruptiveAllowedAction() : Level.REPLACE;
        if (level.compareTo(most) > 0) {
            throw Refusal.invalid(
                    "most_disruptive_allowed_action",
                    most,
                    "Updating " + instance.getName() + " needs " + level + ". Allow that.");
        }
        if (!instance.getSuperseded()) {
            new Rollout(draft).update(instance, intended, level, false);
        }
    }

    private void assign(Instance instance, Role role) {
        boolean asleep = instance.getPhase() == Phase.STOPPED || instance.getPhase() == Phase.SUSPENDED;
        if (role == Role.SERVING ? !asleep : !Instances.isRunning(instance) || instance.getSuperseded()) {
            throw Refusal.invalid(
                    "instances",
                    instance.getName(),
                    "This needs an instance that is " + (role == Role.SERVING ? "stopped or suspended" : "running")
                            + ". Leave it out, or wait for its current action.");
        }
        if (role == Role.SUSPENDED_STANDBY && instance.getBusy()) {
            throw Refusal.invalid(
                    "instances",
                    instance.getName(),
                    "It is busy, and suspending it would freeze its job. Wait until it is idle, or stop it.");
        }
        Sizes.change(draft.state, instance.getRole(), -1);
        Sizes.change(draft.state, role, 1);
        lifecycle.assign(instance, role);
    }

    private void create() {
        List<String> remedies = Stream.of(
                        draft.snapshot.autoscaled() ? "turn autoscaling off" : "",
                        GroupRules.rollsOut(draft.spec) && !GroupRules.recreates(draft.spec)
                                ? "set its update type to OPPORTUNISTIC or its replacement method to RECREATE"
                                : "",
                        GroupRules.redistributes(draft.spec) ? "set its instance_redistribution_type to NONE" : "")
                .filter(remedy -> !remedy.isEmpty())
                .toList();
        if (!remedies.isEmpty()) {
            throw new Refusal(
                    Refusal.Code.CONDITION_NOT_MET,
                    "A named instance can be added only to a group that will not replace it by itself: "
                            + String.join(", and ", remedies) + ".");
        }
        Placer placer = new Placer(draft, Role.SERVING);
        Launcher launcher = new Launcher(draft);
        ToIntFunction<String> revision = draft.revisions.forNewInstances(draft::active);
        int left = request.getInstancesCount();
        for (String name : request.getInstancesList()) {
            if (!Paths.isName(name)) {
                throw Refusal.invalid(
                        "instances",
                        name,
                        "Write up to 63 lower-case letters, digits and hyphens, starting with a letter.");
            }
            List<String> strays = draft.snapshot.surroundings().zonesWithStray(draft.spec.getPath(), name);
            if (!strays.isEmpty() && draft.find(name).isEmpty()) {
                throw new Refusal(
                        Refusal.Code.CONDITION_NOT_MET,
                        "The instance '" + name + "' cannot be created yet. "
                                + Errors.nameInUse(draft.spec.getName(), strays.getFirst())
                                        .getMessage());
            }
            if (!GroupRules.zones(draft.spec).stream().allMatch(zone -> draft.isNameFree(name, zone))) {
                throw new Refusal(
                        Refusal.Code.ALREADY_EXISTS,
                        "The instance '" + name + "' already exists. Choose another name.");
            }
            Sizes.change(draft.state, Role.SERVING, 1);
            Placer.Choice choice = placer.next(left--);
            Instance.Builder fresh = launcher.fresh(
                            choice.zone(), revision.applyAsInt(choice.zone()), choice.reason(Reason.Cause.REQUEST))
                    .setName(name);
            List<String> holders = draft.isStateful(fresh.build()) ? draft.zonesWithData(name) : List.of();
            if (!holders.isEmpty() && Collections.disjoint(holders, draft.zones())) {
                throw new Refusal(
                        Refusal.Code.CONDITION_NOT_MET,
                        Errors.dataElsewhere(name, holders.getFirst()).getMessage());
            }
            placer.correct(choice, launcher.create(fresh));
        }
    }
}
