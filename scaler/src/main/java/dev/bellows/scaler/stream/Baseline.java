package dev.bellows.scaler.stream;

import java.time.Instant;

/**
 * The long view of a vertex's arrival rate, in records a second.
 *
 * @param typical its average over about a hundred windows
 */
record Baseline(Instant since, Peaks peaks, double typical) {
    private static final int TYPICAL_WINDOWS = 100;

    static Baseline startingAt(Instant at) {
        return new Baseline(at, Peaks.startingAt(at), 0);
    }

    Baseline with(double rate, Instant now, double interval, Settings settings) {
        double reach = Math.min(Settings.secondsBetween(since, now), TYPICAL_WINDOWS * settings.window());
        return new Baseline(since, peaks.with(rate, now), typical + Math.min(1, interval / reach) * (rate - typical));
    }
}
