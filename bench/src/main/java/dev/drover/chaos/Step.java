package dev.drover.chaos;

import com.google.common.base.Ascii;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;

/** One thing that is done to one part of the cluster. */
record Step(Verb verb, String part) {
    enum Verb {
        /** SIGKILL to its program. An agent's instances live on. */
        KILL,
        /** SIGTERM to its program, which is started again at once. */
        RESTART,
        /** SIGSTOP to all on its machine. */
        FREEZE,
        /** Its machine's packets are dropped. */
        CUT,
        /** All on its machine is killed, and the machine is silent. */
        POWER_OFF,
        /** {@code drover zones drain --wait}, and then a reboot. */
        DRAIN
    }

    private static final List<String> AGENTS = List.of("a", "b", "c");

    static List<Step> all() {
        return Stream.concat(Stream.of("leader", "standby", "postgres", "traefik"), AGENTS.stream())
                .flatMap(part -> Stream.of(Verb.values()).map(verb -> new Step(verb, part)))
                .filter(step -> step.isOnAgent() || step.verb != Verb.DRAIN)
                .toList();
    }

    static Step named(String name) {
        return all().stream()
                .filter(step -> step.toString().equals(name))
                .findFirst()
                .orElseThrow(
                        () -> new IllegalArgumentException("There is no step '" + name + "'. Choose from " + all()));
    }

    boolean isOnAgent() {
        return AGENTS.contains(part);
    }

    /** Whether instances stop answering with no warning. */
    boolean isDeath() {
        return isOnAgent() && EnumSet.of(Verb.FREEZE, Verb.CUT, Verb.POWER_OFF).contains(verb);
    }

    @Override
    public String toString() {
        return Ascii.toLowerCase(verb.name()).replace('_', '-') + ":" + part;
    }
}
