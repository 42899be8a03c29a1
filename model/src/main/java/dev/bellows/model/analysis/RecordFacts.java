package dev.bellows.model.analysis;

import dev.bellows.model.graph.Edge;
import dev.bellows.model.graph.Mode;
import dev.bellows.model.graph.Step;
import java.util.Set;

/**
 * What is known of the records that an edge brings or a step gives.
 *
 * @param unbounded true if any of them come from a stream
 * @param roots the incoming edges, and the steps without input, from which they stem
 * @param timeSources the nearest roots, windows and stream joins above them, where their watermarks start
 */
public record RecordFacts(
        Partitioning partitioning, boolean unbounded, Set<Step.Input> roots, Set<Step.Input> timeSources) {

    public static RecordFacts of(Edge edge, Mode producer) {
        return atRoot(Step.Input.vertex(edge.from()), Partitioning.of(edge), producer);
    }

    static RecordFacts atRoot(Step.Input root, Partitioning partitioning, Mode mode) {
        return new RecordFacts(partitioning, mode == Mode.STREAM, Set.of(root), Set.of(root));
    }
}
