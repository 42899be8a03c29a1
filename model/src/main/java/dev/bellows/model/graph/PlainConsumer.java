package dev.bellows.model.graph;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stream vertex that knows nothing of Bellows and is sized from its group's offsets.
 *
 * @param target the existing workload to scale, or null when Bellows makes the Deployment
 */
public record PlainConsumer(
        List<String> topics,
        String group,
        List<String> produces,
        @Nullable Target target) {

    public PlainConsumer {
        topics = List.copyOf(topics);
        produces = List.copyOf(produces);
    }

    /** A Deployment or StatefulSet in the graph's namespace. */
    public record Target(String kind, String name) {}
}
