package dev.bellows.scaler.stream;

import java.time.Instant;

/**
 * The long view of a vertex's arrival rate, in records a second.
 *
 * @param recent its average over about ten windows
 * @param typical its average over about a hundred
 */
record Baseline(Instant since, Peaks peaks, double recent, double typical) {
    private static final int RECENT_WINDOWS = 10;
    private static final int TYPICAL_WINDOWS = 100;

    /** Further below the typical rate than noise takes the recent one. */
    private static final double FALLING = 0.95;

    static Baseline startingAt(Instant at) {
        return new Baseline(at, Peaks.startingAt(at), 0, 0);
    }

    Baseline with(double rate, Instant now, double interval, Settings settings) {
        double age = Settings.secondsBetween(since, now);
        double recentWeight = Math.min(1, interval / Math.min(age, RECENT_WINDOWS * settings.window()));
        double typicalWeight = Math.min(1, interval / Math.min(age, TYPICAL_WINDOWS * settings.window()));
        return new Baseline(
                since,
                peaks.with(rate, now),
                recent + recentWeight * (rate - recent),
                typical + typicalWeight * (rate - typical));
    }

    boolean falling() {
        return recent < FALLING * typical;
    }
}
