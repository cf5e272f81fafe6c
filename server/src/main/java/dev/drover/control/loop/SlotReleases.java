package dev.drover.control.loop;

import static java.util.Objects.requireNonNullElse;

import dev.drover.control.state.Table;
import dev.drover.engine.group.Plan;
import dev.drover.state.ReservationState;
import java.util.Collections;
import java.util.List;

/** Frees reservations' slots when their zone's release delay has passed. */
final class SlotReleases {
    private final Table<ReservationState> states;
    private final Timeline timeline;

    SlotReleases(Table<ReservationState> states, Timeline timeline) {
        this.states = states;
        this.timeline = timeline;
        states.observe((path, _, after) -> {
            if (after == null) {
                timeline.cancel(path);
            } else {
                timeline.at(path, Collections.min(after.getFreeAtList()), () -> freeDue(path));
            }
        });
    }

    void add(Plan.Release release) {
        ReservationState state =
                requireNonNullElse(states.find(release.reservation()), ReservationState.getDefaultInstance());
        states.put(
                release.reservation(),
                state.toBuilder().addFreeAt(release.freeAt()).build());
    }

    private void freeDue(String path) {
        List<Long> later = states.get(path).getFreeAtList().stream()
                .filter(time -> time > timeline.now())
                .toList();
        if (later.isEmpty()) {
            states.remove(path);
        } else {
            states.put(path, ReservationState.newBuilder().addAllFreeAt(later).build());
        }
    }

    void afterClockStep(long millis) {
        states.replaceAll(state -> ReservationState.newBuilder()
                .addAllFreeAt(state.getFreeAtList().stream()
                        .map(time -> time + millis)
                        .toList())
                .build());
    }
}
