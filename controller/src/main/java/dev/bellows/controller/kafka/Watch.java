package dev.bellows.controller.kafka;

import dev.bellows.model.graph.Graph;
import dev.bellows.model.kafka.KafkaConnection;
import dev.bellows.model.kafka.KafkaNames;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A graph to keep an eye on. A monitor calls the suppliers on its own thread, so they may block.
 *
 * @param connection throws a {@link KafkaProblem} if the graph may not connect
 * @param createsSources whether to create the user's topics that are only read
 * @param pods by vertex
 */
public record Watch(
        Graph graph,
        KafkaNames names,
        Duration period,
        int replicationFactor,
        boolean createsSources,
        Supplier<KafkaConnection> connection,
        Supplier<Map<String, PodReport>> pods) {}
