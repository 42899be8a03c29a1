package dev.bellows.scaler.stream;

import dev.bellows.model.graph.Scaling;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A vertex's scaling settings with the defaults filled in. Times are seconds. Every other time that the scaler uses is
 * a multiple of these, so short settings speed all of it up.
 *
 * @param scaleDownDelay null when it follows from the price of a rescale
 */
record Settings(
        double utilization,
        double targetLag,
        double window,
        @Nullable Double scaleDownDelay) {
    /** High, because the topic absorbs bursts and lag, not utilisation, is what triggers growth. */
    private static final double DEFAULT_UTILIZATION = 0.95;

    private static final double DEFAULT_WINDOW = 60;
    private static final int SAMPLES_PER_WINDOW = 6;
    private static final int LONGEST_PERIOD = 10;

    static Settings of(Scaling scaling) {
        Duration window = scaling.window();
        Duration delay = scaling.scaleDownDelay();
        return new Settings(
                Objects.requireNonNullElse(scaling.targetUtilization(), DEFAULT_UTILIZATION),
                Math.max(1, seconds(scaling.targetLag())),
                window == null ? DEFAULT_WINDOW : Math.max(2, seconds(window)),
                delay == null ? null : seconds(delay));
    }

    static double seconds(Duration duration) {
        return duration.getSeconds() + duration.getNano() / 1e9;
    }

    static double secondsBetween(Instant from, Instant to) {
        return (to.getEpochSecond() - from.getEpochSecond()) + (to.getNano() - from.getNano()) / 1e9;
    }

    long samplePeriod() {
        return Math.max(1, Math.min(LONGEST_PERIOD, Math.round(window / SAMPLES_PER_WINDOW)));
    }

    double staleAfter() {
        return Math.max(window / 2, LONGEST_PERIOD);
    }

    /** How far ahead a new size allows for a rising load, so that a ramp is climbed in few steps. */
    double lookAhead() {
        return 1.5 * window;
    }
}
