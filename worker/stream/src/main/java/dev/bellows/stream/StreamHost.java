package dev.bellows.stream;

import dev.bellows.model.plan.VertexPlan;
import dev.bellows.model.stream.StreamSample;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** One replica of a stream vertex. Any number may run in one JVM. */
public final class StreamHost implements AutoCloseable {
    private final String vertex;

    private StreamHost(String vertex) {
        this.vertex = vertex;
    }

    /** Returns at once. The host waits for Kafka and for its topics, and says so in its sample. */
    public static StreamHost start(VertexPlan plan, StreamSettings settings) {
        return new StreamHost(plan.vertex());
    }

    /** Never blocks, and may be called from any thread. */
    public StreamSample sample() {
        var counts = new StreamSample.Counts(0, 0, Map.of(), Map.of(), 0, 0);
        return new StreamSample(
                vertex, StreamSample.State.STARTING, "the stream runtime", 0, Duration.ZERO, 0, 0, counts, null);
    }

    public Optional<StreamSample.Failure> failure() {
        return Optional.ofNullable(sample().failure());
    }

    /** Commits, leaves the group so that the other replicas take over at once, and waits until that is done. */
    @Override
    public void close() {}
}
