package dev.bellows.scaler.stream;

import org.jspecify.annotations.Nullable;

/**
 * The measurements behind a decision. Rates are records a second.
 *
 * @param rate what arrives now
 * @param demand what would arrive if every vertex upstream kept up
 * @param throughput what is processed
 * @param capacity the true processing rate: the throughput at which the busiest pod would be full. Null until known
 * @param busy the busiest pod's share of time at work, from 0 to 1. Null for a plain consumer
 * @param lag records that wait
 * @param lagSeconds about how long the oldest of them has waited
 */
public record Figures(
        double rate,
        double demand,
        double throughput,
        @Nullable Double capacity,
        @Nullable Double busy,
        long lag,
        double lagSeconds) {}
