package dev.bellows.scaler.stream;

import java.time.Duration;
import java.util.Objects;

/** What the scaler learns from a rescale once it has happened: how long it took, and whether it helped. */
final class Lessons {
    private static final double ASSUMED_PAUSE = 10;
    private static final double PAUSE_WEIGHT = 0.3;

    /** One wait for a node must not make every later rescale look dear. */
    private static final double MOST_SURPRISE = 4;

    /** A smaller expected gain is lost in noise, so it is judged together with the next growth. */
    private static final double LEAST_JUDGED_GAIN = 0.19;

    private static final double LEAST_SHARE_OF_GAIN = 1.0 / 3;

    /** Throughput this far above the level it was stuck at shows that the limit has gone. */
    private static final double UNSTUCK = 1.15;

    private Lessons() {}

    static double pause(Memory memory) {
        Duration pause = memory.pause();
        return pause == null ? ASSUMED_PAUSE : Settings.seconds(pause);
    }

    /** Stops the clock of the last rescale. Call it once all pods are at work. */
    static Memory timed(Memory memory, History history) {
        Memory.Rescale rescale = memory.rescale();
        if (rescale == null || rescale.timed()) {
            return memory;
        }
        Memory.Rescale done = new Memory.Rescale(rescale.at(), true);
        double took = Settings.secondsBetween(rescale.at(), history.steadySince());
        if (history.since().isAfter(rescale.at()) || took <= 0) {
            return memory.withTiming(done, memory.pause());
        }
        double before = pause(memory);
        double seen = Math.min(took, MOST_SURPRISE * before);
        double learnt = memory.pause() == null ? seen : before + PAUSE_WEIGHT * (seen - before);
        return memory.withTiming(done, Duration.ofMillis(Math.round(Math.max(1, learnt) * 1000)));
    }

    /** Compares the gain from growing with what the size actually applied should have given. Needs warm pods. */
    static Memory judged(Memory memory, Forecast forecast, Pace pace, int pods) {
        Double stuckAt = memory.stuckAt();
        Memory.Trial trial = memory.trial();
        if (stuckAt == null && trial == null) {
            return memory;
        }
        if (!forecast.window.backlogged()) {
            return memory.withVerdict(null);
        }
        if (trial == null) {
            double lasting = forecast.capacity(pods, Objects.requireNonNullElse(pace.sustained(), forecast.podRate));
            return stuckAt != null && Math.min(forecast.throughput, lasting) > UNSTUCK * stuckAt
                    ? memory.withVerdict(null)
                    : memory;
        }
        double before = forecast.capacity(trial.pods(), trial.podRate());
        double expected = forecast.capacity(pods, trial.podRate()) - before;
        if (expected < LEAST_JUDGED_GAIN * before) {
            return memory;
        }
        boolean helped = forecast.capacity(pods) - before >= LEAST_SHARE_OF_GAIN * expected;
        return memory.withVerdict(helped ? null : Math.max(before, forecast.throughput));
    }
}
