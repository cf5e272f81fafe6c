package dev.drover.engine.forecast;

import dev.drover.state.ForecastState.Method;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongToDoubleFunction;

/** Predicts a slot's load from the same time on earlier days or in earlier weeks. An answer is NaN if they lack data. */
final class Cycle {
    private static final int HOUR = 12;
    private static final int WEEK = 7;

    /** Earlier days whose load was within about this share of today's count alike; others count less. */
    private static final double LIKENESS = 0.1;

    /** The margin, as a multiple of the usual error at this time of day. */
    private static final double CAUTION = 1.25;

    /** A method must cut the error of assuming no cycle to this share. */
    private static final double SKILL = 0.9;

    private static final double EXACT = 1e-9;

    private final Method method;
    private final LongToDoubleFunction loads;
    private final double floor;
    private final int period;
    private final int periods;

    Cycle(Method method, LongToDoubleFunction loads, double floor) {
        this.method = method;
        this.loads = loads;
        this.floor = floor;
        boolean weekly = method == Method.WEEKLY_STEP || method == Method.WEEKLY_LEVEL;
        period = LoadHistory.DAY * (weekly ? WEEK : 1);
        periods = weekly ? 3 : WEEK;
    }

    /** The method that would have done best over the week before a slot, if any would have been worth using. */
    static Method choose(LongToDoubleFunction loads, double floor, long now, int ahead) {
        double toBeat = SKILL
                * Math.min(
                        meanError(loads, now, ahead, loads),
                        meanError(loads, now, ahead, slot -> mean(HOUR, back -> loads.applyAsDouble(slot - back))));
        Method best = Method.NO_METHOD;
        for (Method method : List.of(Method.WEEKLY_STEP, Method.WEEKLY_LEVEL, Method.DAILY_STEP, Method.DAILY_LEVEL)) {
            Cycle cycle = new Cycle(method, loads, floor);
            double error = meanError(loads, now, ahead, cycle.backtest(now, ahead));
            if (error < toBeat) {
                toBeat = error;
                best = method;
            }
        }
        return best;
    }

    /** A level's hourly means overlap, so each slot's part is worked out once. */
    private LongToDoubleFunction backtest(long now, int ahead) {
        if (isStep()) {
            return slot -> step(slot, ahead);
        }
        long first = now - WEEK * LoadHistory.DAY - HOUR;
        double[] ratios = new double[(int) (now - first)];
        Arrays.setAll(ratios, i -> ratioToUsual(first + i));
        return slot -> level(slot, ahead, earlier -> ratios[(int) (earlier - first)]);
    }

    /** NaN unless a whole day could be predicted. */
    private static double meanError(LongToDoubleFunction loads, long now, int ahead, LongToDoubleFunction prediction) {
        double sum = 0;
        int count = 0;
        for (long slot = now - WEEK * LoadHistory.DAY; slot + ahead < now; slot++) {
            double error = Math.abs(prediction.applyAsDouble(slot) - loads.applyAsDouble(slot + ahead));
            if (!Double.isNaN(error)) {
                sum += error;
                count++;
            }
        }
        return count < LoadHistory.DAY ? Double.NaN : sum / count;
    }

    /** With a margin that is wide at the times of day when it has been wrong, and nothing when it has been right. */
    double cautious(long slot, int ahead) {
        return (predict(slot, ahead) + floor) * (1 + CAUTION * usualError(slot, ahead)) - floor;
    }

    /** The median over the last week, as a share of the prediction. */
    private double usualError(long slot, int ahead) {
        double[] errors = new double[WEEK];
        int count = 0;
        int exact = 0;
        for (int day = 1; day <= WEEK; day++) {
            long then = slot - (long) day * LoadHistory.DAY;
            double error = Math.abs(lifted(then + ahead) / (predict(then, ahead) + floor) - 1);
            if (!Double.isNaN(error)) {
                errors[count++] = error;
                // A load that moves in steps is exactly right at most times of day.
                if (error < EXACT && ++exact > WEEK / 2) {
                    return 0;
                }
            }
        }
        Arrays.sort(errors, 0, count);
        return count == 0 ? 0 : (errors[count / 2] + errors[(count - 1) / 2]) / 2;
    }

    private boolean isStep() {
        return method == Method.WEEKLY_STEP || method == Method.DAILY_STEP;
    }

    private double predict(long slot, int ahead) {
        return isStep() ? step(slot, ahead) : level(slot, ahead, this::ratioToUsual);
    }

    /** The present load, changed as it changed before. It suits a smooth load. */
    private double step(long slot, int ahead) {
        double present = lifted(slot);
        double sum = 0;
        double weights = 0;
        for (int back = 1; back <= periods; back++) {
            long then = slot - (long) back * period;
            double before = lifted(then);
            double change = lifted(then + ahead) / before;
            if (!Double.isNaN(change)) {
                double distance = 2 * Math.abs(before - present) / (before + present) + LIKENESS;
                double weight = 1 / (distance * distance);
                sum += weight * change;
                weights += weight;
            }
        }
        return present * sum / weights - floor;
    }

    /** The usual load then, scaled by how the last hour compared with the usual. It suits a noisy load. */
    private double level(long slot, int ahead, LongToDoubleFunction ratios) {
        return usual(slot + ahead) * mean(HOUR, back -> ratios.applyAsDouble(slot - 1 - back)) - floor;
    }

    private double ratioToUsual(long slot) {
        return lifted(slot) / usual(slot);
    }

    private double usual(long slot) {
        return mean(periods, back -> lifted(slot - (back + 1) * period));
    }

    private double lifted(long slot) {
        return loads.applyAsDouble(slot) + floor;
    }

    /** Of those that are not NaN. */
    static double mean(int count, LongToDoubleFunction values) {
        double sum = 0;
        int known = 0;
        for (int i = 0; i < count; i++) {
            double value = values.applyAsDouble(i);
            if (!Double.isNaN(value)) {
                sum += value;
                known++;
            }
        }
        return sum / known;
    }
}
