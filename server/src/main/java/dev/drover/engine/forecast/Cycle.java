package dev.drover.engine.forecast;

import dev.drover.state.ForecastState.Method;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.function.LongToDoubleFunction;

/** Predicts a slot's load from the same time on earlier days or in earlier weeks. An answer is NaN if they lack data. */
final class Cycle {
    private static final int HOUR = 12;
    private static final int WEEK = 7;
    private static final int TESTED = WEEK * LoadHistory.DAY;

    /** Earlier days whose load was within about this share of today's count alike; others count less. */
    private static final double LIKENESS = 0.1;

    /** The margin, as a multiple of the usual error at this time of day. */
    private static final double CAUTION = 1.25;

    /** A method must cut the error of assuming no cycle to this share. */
    private static final double SKILL = 0.9;

    private static final double EXACT = 1e-9;

    private final Method method;
    private final LoadHistory history;
    private final long now;
    private final double present;
    private final double floor;
    private final int period;
    private final int periods;

    /** @param present the load from the slot {@code now} on */
    Cycle(Method method, LoadHistory history, long now, double present, double floor) {
        this.method = method;
        this.history = history;
        this.now = now;
        this.present = present;
        this.floor = floor;
        boolean weekly = method == Method.WEEKLY_STEP || method == Method.WEEKLY_LEVEL;
        period = LoadHistory.DAY * (weekly ? WEEK : 1);
        periods = weekly ? 3 : WEEK;
    }

    /** The method that would have done best over the week before a slot, if any would have been worth using. */
    static Method choose(LoadHistory history, double floor, long now, int ahead) {
        double[] loads = lastWeek(now, history::at);
        double toBeat = SKILL
                * Math.min(
                        meanError(loads, ahead, i -> loads[i], Double.POSITIVE_INFINITY),
                        meanError(loads, ahead, i -> meanOfHour(loads, i), Double.POSITIVE_INFINITY));
        Method best = Method.NO_METHOD;
        for (Method method : List.of(Method.WEEKLY_STEP, Method.WEEKLY_LEVEL, Method.DAILY_STEP, Method.DAILY_LEVEL)) {
            double error = meanError(
                    loads, ahead, new Cycle(method, history, now, Double.NaN, floor).backtest(loads, ahead), toBeat);
            if (error < toBeat) {
                toBeat = error;
                best = method;
            }
        }
        return best;
    }

    /** A value for each slot of the week before {@code now}, and of the hour before that. */
    private static double[] lastWeek(long now, LongToDoubleFunction valueAt) {
        double[] values = new double[TESTED + HOUR];
        for (int i = 0; i < values.length; i++) {
            values[i] = valueAt.applyAsDouble(now - values.length + i);
        }
        return values;
    }

    /** The prediction at each position of {@link #lastWeek}. A level's means overlap, so their parts are worked out once. */
    private IntToDoubleFunction backtest(double[] loads, int ahead) {
        if (isStep()) {
            return i -> step(now - loads.length + i, ahead);
        }
        double[] usual = lastWeek(now, this::usual);
        double[] ratios = new double[loads.length];
        for (int i = 0; i < ratios.length; i++) {
            ratios[i] = ratio(now - loads.length + i, usual[i]);
        }
        return i -> level(usual[i + ahead], ratios, i - 1);
    }

    /** NaN unless a whole day could be predicted. It stops early once it is sure to exceed {@code toBeat}. */
    private static double meanError(double[] loads, int ahead, IntToDoubleFunction prediction, double toBeat) {
        double sum = 0;
        int count = 0;
        for (int i = HOUR; i + ahead < loads.length && sum <= toBeat * TESTED; i++) {
            double error = Math.abs(prediction.applyAsDouble(i) - loads[i + ahead]);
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
        if (isStep()) {
            return step(slot, ahead);
        }
        double[] ratios = new double[HOUR];
        for (int i = 0; i < HOUR; i++) {
            ratios[i] = ratio(slot - HOUR + i, usual(slot - HOUR + i));
        }
        return level(usual(slot + ahead), ratios, HOUR - 1);
    }

    /** The present load, changed as it changed before. It suits a smooth load. */
    private double step(long slot, int ahead) {
        double latest = lifted(slot);
        double sum = 0;
        double weights = 0;
        for (int back = 1; back <= periods; back++) {
            long then = slot - (long) back * period;
            double before = lifted(then);
            double change = lifted(then + ahead) / before;
            if (!Double.isNaN(change)) {
                double distance = 2 * Math.abs(before - latest) / (before + latest) + LIKENESS;
                double weight = 1 / (distance * distance);
                sum += weight * change;
                weights += weight;
            }
        }
        return latest * sum / weights - floor;
    }

    /** The usual load then, scaled by how the last hour compared with the usual. It suits a noisy load. */
    private double level(double usualThen, double[] ratiosToUsual, int newest) {
        return usualThen * meanOfHour(ratiosToUsual, newest) - floor;
    }

    private double ratio(long slot, double usual) {
        return lifted(slot) / usual;
    }

    private double usual(long slot) {
        double sum = 0;
        int known = 0;
        for (int back = 1; back <= periods; back++) {
            double load = lifted(slot - (long) back * period);
            if (!Double.isNaN(load)) {
                sum += load;
                known++;
            }
        }
        return sum / known;
    }

    private double lifted(long slot) {
        return (slot >= now ? present : history.at(slot)) + floor;
    }

    /** Of those that are not NaN. */
    private static double meanOfHour(double[] values, int newest) {
        double sum = 0;
        int known = 0;
        for (int i = newest; i > newest - HOUR; i--) {
            if (!Double.isNaN(values[i])) {
                sum += values[i];
                known++;
            }
        }
        return sum / known;
    }
}
