package dev.drover.engine.sizing;

import dev.drover.engine.Wake;
import dev.drover.state.PeakWindow;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The largest size over a trailing period. A size holds until it is superseded, and leaves one period after that. */
final class PeakWindows {
    private PeakWindows() {}

    /** The window once {@code size} holds, without the peaks that have left it. */
    static PeakWindow record(PeakWindow window, int size, Duration period, Wake wake) {
        if (size == window.getCurrent() && window.getPeaksCount() == 0) {
            return window;
        }
        List<PeakWindow.Peak> peaks = new ArrayList<>(window.getPeaksList());
        peaks.add(PeakWindow.Peak.newBuilder()
                .setSize(window.getCurrent())
                .setSupersededAt(wake.now())
                .build());
        // A peak matters only while nothing after it is as large.
        Deque<PeakWindow.Peak> kept = new ArrayDeque<>();
        int largestAfter = size;
        for (PeakWindow.Peak peak : peaks.reversed()) {
            if (peak.getSize() > largestAfter && !wake.reached(peak.getSupersededAt() + period.toMillis())) {
                kept.addFirst(peak);
                largestAfter = peak.getSize();
            }
        }
        return PeakWindow.newBuilder().setCurrent(size).addAllPeaks(kept).build();
    }

    /** The window as if {@code size} had held until now. */
    static PeakWindow touch(PeakWindow window, int size, Duration period, Wake wake) {
        return record(record(window, size, period, wake), window.getCurrent(), period, wake);
    }

    /** So that raising the maximum again does not bring back a size that nothing asks for. */
    static PeakWindow capped(PeakWindow window, int maximum) {
        if (peak(window) <= maximum) {
            return window;
        }
        PeakWindow.Builder capped = window.toBuilder().setCurrent(Math.min(window.getCurrent(), maximum));
        capped.getPeaksBuilderList().forEach(peak -> peak.setSize(Math.min(peak.getSize(), maximum)));
        return capped.build();
    }

    static int peak(PeakWindow window) {
        return window.getPeaksCount() == 0
                ? window.getCurrent()
                : window.getPeaks(0).getSize();
    }

    static PeakWindow shift(PeakWindow window, long millis) {
        PeakWindow.Builder shifted = window.toBuilder();
        shifted.getPeaksBuilderList().forEach(peak -> peak.setSupersededAt(peak.getSupersededAt() + millis));
        return shifted.build();
    }
}
