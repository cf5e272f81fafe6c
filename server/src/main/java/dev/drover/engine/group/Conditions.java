package dev.drover.engine.group;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import dev.drover.resources.GroupRules;
import dev.drover.resources.ZoneRules;
import dev.drover.state.Instance;
import dev.drover.state.Instance.Phase;
import dev.drover.state.Revision;
import dev.drover.v1.AutoHealingPolicy;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What is wrong with a group, and why. An instance that is only starting, or being updated, is nothing wrong. */
final class Conditions {
    /** A start that takes this long, beyond the health check's initial delay, is trouble even if nothing has failed. */
    private static final Duration SLOW_START = Duration.ofMinutes(10);

    private static final int NAMED_REASONS = 3;

    /** @param kind by which instances are counted together, where the first one's words stand for all */
    private record Trouble(String kind, String words) {}

    private final GroupSnapshot group;
    private final Serving serving;
    private final long now;
    private final List<Trouble> uncovered = new ArrayList<>();
    private final List<Trouble> blockingRollout = new ArrayList<>();
    private final List<Instance> looping = new ArrayList<>();
    private int servingCount;
    private int finished;

    Conditions(GroupSnapshot group, long now) {
        this.group = group;
        this.now = now;
        serving = group.serving();
        group.instances().all().forEach(this::examine);
    }

    private void examine(Instance instance) {
        boolean serves = serving.isServing(instance);
        servingCount += serves ? 1 : 0;
        if (!Instances.isActiveMember(instance)) {
            return;
        }
        if (CrashLoops.isLooping(instance)) {
            looping.add(instance);
        }
        // With repairs off, one that has done its work and exited 0 is not expected back.
        if (instance.getPhase() == Phase.STOPPED && !instance.hasLastError()) {
            finished++;
            return;
        }
        Optional<Trouble> trouble = serves ? Optional.empty() : trouble(instance);
        if (trouble.isPresent()) {
            Instance standIn =
                    instance.getReplaces().isEmpty() ? null : group.instances().find(instance.getReplaces());
            if (standIn == null || !serving.isServing(standIn)) {
                uncovered.add(trouble.get());
            }
        }
        if (GroupRules.rollsOut(group.spec()) && !group.state().getVersionsReached()) {
            trouble.filter(_ -> !instance.getProven())
                    .or(() -> outOfReach(instance))
                    .ifPresent(blockingRollout::add);
        }
    }

    private Optional<Trouble> trouble(Instance instance) {
        if (serving.isUnreachable(instance)) {
            return Optional.of(inZone(instance, "cannot be reached"));
        }
        if (instance.hasLastError()) {
            return Optional.of(new Trouble(
                    instance.getLastError().getCode(),
                    "failing: " + withoutStop(instance.getLastError().getMessage())));
        }
        Instance predecessor =
                instance.getReplaces().isEmpty() ? null : group.instances().find(instance.getReplaces());
        if (predecessor != null && serving.isUnreachable(predecessor)) {
            return Optional.of(new Trouble("replacing", "starting in place of those in a zone that cannot be reached"));
        }
        long delay = GroupRules.autohealing(group.spec())
                        .map(AutoHealingPolicy::getInitialDelaySec)
                        .orElse(0)
                * 1000L;
        boolean running = Instances.isRunning(instance);
        if (running
                && Instances.isUnhealthy(instance)
                && (instance.getHealthySince() != 0 || now >= instance.getRunningSince() + delay)) {
            return Optional.of(new Trouble("unhealthy", "failing the health check"));
        }
        boolean starting = running
                ? instance.getAction() == InstanceAction.Value.VERIFYING
                : instance.getPhase() == Phase.STARTING && instance.getAction() != InstanceAction.Value.RESUMING;
        long began = running ? instance.getRunningSince() : instance.getLaunchedAt();
        return starting && now >= began + delay + SLOW_START.toMillis()
                ? Optional.of(new Trouble("slow", "starting for over " + SLOW_START.toMinutes() + " minutes"))
                : Optional.empty();
    }

    /** An instance on an old version is not updated in a zone that is avoided. */
    private Optional<Trouble> outOfReach(Instance instance) {
        Zone zone = group.surroundings().zone(instance.getZone());
        if (!ZoneRules.isAvoided(zone)) {
            return Optional.empty();
        }
        Revision revision = group.state().getRevisionsOrThrow(instance.getRevision());
        boolean current = revision.getAllInstancesConfig().equals(group.spec().getAllInstancesConfig())
                && group.spec().getVersionsList().stream()
                        .anyMatch(version -> version.getInstanceTemplate().equals(revision.getTemplate())
                                && version.getName().equals(revision.getVersionName()));
        return current
                ? Optional.empty()
                : Optional.of(inZone(instance, zone.getUnreachable() ? "cannot be reached" : "is draining"));
    }

    private static Trouble inZone(Instance instance, String state) {
        String words = "in the zone '" + instance.getZone() + "', which " + state;
        return new Trouble(words, words);
    }

    private static String withoutStop(String sentence) {
        return CharMatcher.is('.').trimTrailingFrom(sentence);
    }

    /** Whether it has the serving instances that it should, and none of the conditions. */
    boolean isWhole() {
        return gap() <= 0 && looping.isEmpty() && blockingRollout.isEmpty();
    }

    private int gap() {
        return group.state().getDeleting() ? 0 : group.state().getTargetSize() - finished - servingCount;
    }

    /** @param lastFailure the latest error of an instance, by its path */
    void addTo(GroupStatus.Builder status, Function<String, Optional<ErrorDetail>> lastFailure) {
        String counts = servingCount + " of " + group.state().getTargetSize() + " serving";
        status.setServing(servingCount).setMissing(Math.clamp(gap(), 0, uncovered.size()));
        if (status.getMissing() > 0) {
            status.addConditions(GroupStatus.Condition.SHORT)
                    .addProblems("Short: " + counts + "; " + summary(uncovered) + ".");
        }
        if (!looping.isEmpty()) {
            Instance first = looping.getFirst();
            status.addConditions(GroupStatus.Condition.CRASH_LOOPING)
                    .addProblems("Crash-looping: " + first.getName() + " has failed " + first.getShortRuns()
                            + " times in a row"
                            + (looping.size() == 1 ? "." : ", and so have " + (looping.size() - 1) + " more.")
                            + lastFailure
                                    .apply(Instances.path(first))
                                    .map(error -> " " + error.getMessage())
                                    .orElse(""));
        }
        if (!blockingRollout.isEmpty()) {
            status.addConditions(GroupStatus.Condition.ROLLOUT_STALLED)
                    .addProblems("Rollout stalled: " + counts + "; " + summary(blockingRollout) + ".");
        }
    }

    private static String summary(List<Trouble> troubles) {
        return troubles.stream().collect(groupingBy(Trouble::kind, TreeMap::new, Collectors.toList())).values().stream()
                .sorted(comparingInt(alike -> -alike.size()))
                .limit(NAMED_REASONS)
                .map(alike -> alike.size() + " " + alike.getFirst().words())
                .collect(joining("; "));
    }
}
