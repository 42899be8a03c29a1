package dev.bellows.model.graph;

import org.jspecify.annotations.Nullable;

/**
 * One output field of an aggregate step.
 *
 * @param argument null only for {@code count()}
 */
public record Aggregation(Kind kind, @Nullable Expression argument) {
    public enum Kind {
        COUNT,
        SUM,
        MIN,
        MAX,
        AVG
    }
}
