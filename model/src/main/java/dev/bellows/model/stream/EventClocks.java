package dev.bellows.model.stream;

import dev.bellows.model.graph.Edge;
import dev.bellows.model.graph.Graph;
import dev.bellows.model.graph.Mode;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Vertex;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;

/**
 * Which kinds of event time a graph waits on. A clock is the name of a window's time field, or {@link #RECORD_TIME}.
 * Every vertex above a window or a stream join keeps a watermark for its clock.
 */
public final class EventClocks {
    /** The time that a record carries beside its fields: its Kafka timestamp, or when it was generated. */
    public static final String RECORD_TIME = "";

    private EventClocks() {}

    /** The clock by which a step closes windows or lets go of records, if it has one. */
    public static Optional<String> of(Operation operation) {
        if (operation instanceof Operation.Aggregate aggregate && aggregate.window() != null) {
            return Optional.of(Objects.requireNonNullElse(aggregate.window().timeField(), RECORD_TIME));
        }
        return operation instanceof Operation.Join join && join.within() != null
                ? Optional.of(RECORD_TIME)
                : Optional.empty();
    }

    /** The clocks of a stream vertex's own steps and of all that follow it, sorted. None for a batch vertex. */
    public static List<String> atOrBelow(Graph graph, String vertexName) {
        var clocks = new TreeSet<String>();
        var reached = new HashSet<>(List.of(vertexName));
        for (Vertex vertex : graph.verticesIn(Mode.STREAM)) {
            if (reached.contains(vertex.name())) {
                vertex.steps().forEach(step -> of(step.operation()).ifPresent(clocks::add));
                graph.edgesOutOf(vertex.name()).stream()
                        .filter(Edge::carriesData)
                        .forEach(edge -> reached.add(edge.to()));
            }
        }
        return List.copyOf(clocks);
    }

    /** Such a vertex has work even when no record flows, so it cannot scale to zero. */
    public static boolean keepsWatermarks(Graph graph, String vertexName) {
        return !atOrBelow(graph, vertexName).isEmpty();
    }
}
