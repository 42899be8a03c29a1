package dev.bellows.scaler.stream;

import dev.bellows.model.VersionedJson;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What must outlive an operator restart. It changes only around a decision, so a quiet graph causes no writes.
 *
 * @param rescale the last change of size
 * @param pause how long this vertex has been seen to take over a rescale
 * @param podRate records a second that one pod could handle, as measured for the last rescale
 * @param trial the state before a growth whose effect is not yet known
 * @param stuckAt the throughput that more pods failed to raise; while set, the vertex does not grow
 * @param notice the withheld decision that was last reported, so that it is reported once
 */
public record Memory(
        @Nullable Rescale rescale,
        @Nullable Duration pause,
        @Nullable Double podRate,
        @Nullable Trial trial,
        @Nullable Double stuckAt,
        @Nullable Notice notice) {

    public static final Memory EMPTY = new Memory(null, null, null, null, null, null);

    private static final VersionedJson<Memory> JSON = new VersionedJson<>(Memory.class, 1);

    /** Refuses, with an IllegalArgumentException, text that is damaged or comes from a newer release. */
    public static Memory decode(String json) {
        return JSON.read(json);
    }

    public String encode() {
        return JSON.write(this);
    }

    Memory withTiming(Rescale timed, @Nullable Duration newPause) {
        return new Memory(timed, newPause, podRate, trial, stuckAt, notice);
    }

    Memory withVerdict(@Nullable Double newStuckAt) {
        return new Memory(rescale, pause, podRate, null, newStuckAt, notice);
    }

    Memory withNotice(@Nullable Notice newNotice) {
        return new Memory(rescale, pause, podRate, trial, stuckAt, newNotice);
    }

    /** A change of size, which is {@code timed} once its pause has been measured. */
    public record Rescale(Instant at, boolean timed) {}

    public record Trial(int pods, double podRate) {}

    public record Notice(Instant at, Reason reason, int wanted) {}
}
