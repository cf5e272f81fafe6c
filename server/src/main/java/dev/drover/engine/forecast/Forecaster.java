package dev.drover.engine.forecast;

import dev.drover.engine.Wake;
import dev.drover.state.ForecastState;
import dev.drover.state.ForecastState.Method;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.SortedMap;
import java.util.TreeMap;

/** One evaluation of a predictive autoscaler: it records the load, and says what to expect. It reads only the past. */
public final class Forecaster {
    private static final long SLOT = LoadHistory.SLOT_MILLIS;
    private static final long DAY = LoadHistory.DAY * SLOT;
    private static final int FEWEST_DAYS = 3;

    /** A measured load says nothing about a longer gap, as while the server was down. */
    private static final long LONGEST_GAP = Duration.ofMinutes(2).toMillis();

    private static final long SEARCH = Duration.ofHours(1).toMillis();
    private static final long LONGEST_LEAD = Duration.ofHours(6).toMillis();
    private static final double FLOOR_SHARE = 0.05;

    private final ForecastState.Builder state;
    private final LoadHistory history;
    private final Wake wake;
    private final long now;

    public Forecaster(ForecastState before, LoadHistory history, Wake wake) {
        this.history = history;
        this.wake = wake;
        state = before.toBuilder();
        now = wake.now();
    }

    public ForecastState state() {
        return state.build();
    }

    /** @param holds whether a load lasts until the next, as an emulator's does */
    public void record(OptionalDouble load, boolean holds) {
        long from = state.getSeenAt();
        boolean known = state.hasLoad() && from <= now && (holds || now - from <= LONGEST_GAP);
        long first = LoadHistory.slot(from);
        long open = LoadHistory.slot(now);
        if (known) {
            cover(Math.min(now, (first + 1) * SLOT) - from);
        }
        if (open != first) {
            if (open > first && state.getCovered() > 0) {
                history.fill(first, first + 1, state.getIntegral() / state.getCovered());
            }
            state.clearIntegral().clearCovered();
            if (known) {
                history.fill(first + 1, open, state.getLoad());
                cover(now - open * SLOT);
            }
        }
        state.setSeenAt(now).clearLoad();
        load.ifPresent(state::setLoad);
    }

    private void cover(long millis) {
        state.setIntegral(state.getIntegral() + state.getLoad() * millis).setCovered(state.getCovered() + millis);
    }

    /**
     * The most load to expect within a lead time, if a cycle has been found.
     *
     * @param size the instances that a load needs; the group is woken when that would change
     * @param sizing differs when that function does
     */
    public OptionalDouble expect(Duration lead, java.util.function.DoubleToIntFunction size, double sizing) {
        long ahead = Math.min(lead.toMillis(), LONGEST_LEAD);
        if (state.getChooseAt() > now + DAY || wake.reached(state.getChooseAt())) {
            choose((int) Math.max(1, Math.ceilDiv(ahead, SLOT)));
            wake.reached(state.getChooseAt());
        }
        if (state.getMethod() == Method.NO_METHOD || !state.hasLoad()) {
            return OptionalDouble.empty();
        }
        int inputs = Objects.hash(state.getLoad(), ahead, sizing);
        if (inputs != state.getInputs() || state.getValidUntil() > now + 2 * SEARCH || state.getValidUntil() <= now) {
            state.setInputs(inputs);
            search(ahead, size);
        }
        wake.reached(state.getValidUntil());
        return OptionalDouble.of(state.getForecast());
    }

    /** The load to expect at the start of each slot of the next hours, for people to see. Empty if there is no forecast. */
    public SortedMap<Long, Double> outlook() {
        SortedMap<Long, Double> loads = new TreeMap<>();
        if (state.getMethod() != Method.NO_METHOD && state.hasLoad()) {
            long open = LoadHistory.slot(now);
            Cycle cycle = cycle();
            for (int ahead = 1; ahead <= LONGEST_LEAD / SLOT; ahead++) {
                loads.put((open + ahead) * SLOT, Math.max(0, cycle.cautious(open, ahead)));
            }
            loads.values().removeIf(load -> load.isNaN());
        }
        return loads;
    }

    /** As if the load stayed as it is. */
    private Cycle cycle() {
        return new Cycle(state.getMethod(), history, LoadHistory.slot(now), state.getLoad(), state.getFloor());
    }

    private void choose(int slotsAhead) {
        DoubleSummaryStatistics known = history.statisticsBefore(LoadHistory.slot(now));
        long lacking = FEWEST_DAYS * LoadHistory.DAY - known.getCount();
        double floor = FLOOR_SHARE * known.getAverage();
        state.setFloor(floor)
                .clearValidUntil()
                .setChooseAt(now + (lacking > 0 ? Math.min(DAY, lacking * SLOT) : DAY))
                .setMethod(
                        lacking > 0 || floor == 0
                                ? Method.NO_METHOD
                                : Cycle.choose(history, floor, LoadHistory.slot(now), slotsAhead));
    }

    /** Finds the forecast, and when it will next call for another size if the load stays as it is. */
    private void search(long lead, java.util.function.DoubleToIntFunction size) {
        double load = state.getLoad();
        Cycle cycle = cycle();
        double forecast = peak(cycle, now, lead);
        int present = size.applyAsInt(Math.max(load, forecast));
        long time = now;
        do {
            time = Math.min((LoadHistory.slot(time) + 1) * SLOT, (LoadHistory.slot(time + lead) + 1) * SLOT - lead);
        } while (time < now + SEARCH && size.applyAsInt(Math.max(load, peak(cycle, time, lead))) == present);
        state.setForecast(forecast).setValidUntil(time);
    }

    private double peak(Cycle cycle, long time, long lead) {
        long slot = LoadHistory.slot(time);
        double peak = Double.NaN;
        for (int ahead = 1; slot + ahead <= LoadHistory.slot(time + lead); ahead++) {
            double expected = cycle.cautious(slot, ahead);
            peak = Double.isNaN(peak) || expected > peak ? expected : peak;
        }
        return Double.isNaN(peak) ? state.getLoad() : Math.max(0, peak);
    }
}
