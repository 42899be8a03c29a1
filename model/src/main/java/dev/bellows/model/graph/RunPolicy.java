package dev.bellows.model.graph;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a graph runs, as opposed to what it computes.
 *
 * @param runId empty unless the user set one
 */
public record RunPolicy(
        int slots,
        int retries,
        boolean suspend,
        @Nullable Duration activeDeadline,
        @Nullable Duration ttlAfterFinished,
        String runId,
        @Nullable String stateId) {

    public static final RunPolicy DEFAULT = new RunPolicy(16, 3, false, null, null, "", null);

    public RunPolicy withSlots(int newSlots) {
        return new RunPolicy(newSlots, retries, suspend, activeDeadline, ttlAfterFinished, runId, stateId);
    }
}
