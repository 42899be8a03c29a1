package dev.bellows.model.graph;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A vertex's sizing settings, after the graph's have been merged in.
 *
 * @param max {@link Integer#MAX_VALUE} when there is no limit
 * @param manager null when it follows from the input edges
 * @param targetUtilization null for the stream scaler's own default, as are {@code window} and {@code scaleDownDelay}
 */
public record Scaling(
        Control control,
        int min,
        int max,
        @Nullable String manager,
        long bytesPerTask,
        double slowStartMin,
        double slowStartMax,
        Duration targetLag,
        @Nullable Double targetUtilization,
        @Nullable Duration window,
        @Nullable Duration scaleDownDelay) {

    public static final Scaling DEFAULT = new Scaling(
            Control.AUTO, 1, Integer.MAX_VALUE, null, 100L << 20, 0.25, 0.75, Duration.ofSeconds(60), null, null, null);

    /** The manifest's {@code scaling.mode}. */
    public enum Control {
        @JsonProperty("Auto")
        AUTO,
        @JsonProperty("Advise")
        ADVISE,
        @JsonProperty("Fixed")
        FIXED
    }
}
