package dev.bellows.model.graph;

import org.jspecify.annotations.Nullable;

/** The brokers that a graph uses. A null field takes the installation's value. */
public record KafkaChoice(
        @Nullable String bootstrapServers,
        @Nullable String secretName,
        @Nullable Integer replicationFactor) {}
