package dev.bellows.scaler.stream;

import dev.bellows.model.graph.Edge;
import dev.bellows.model.graph.Graph;
import dev.bellows.model.graph.Scaling;
import java.util.List;

/**
 * The sizes that a vertex may have.
 *
 * @param least 0 if it may stop altogether
 * @param allowed the rungs within {@code min}, {@code max} and the quota
 * @param unlimited the rungs if there were no {@code max} or quota
 * @param reason which of those two is the lower
 */
record Bounds(int least, int most, Ladder allowed, Ladder unlimited, Reason reason) {

    static Bounds of(Graph graph, VertexState state) {
        Scaling scaling = state.vertex().scaling();
        List<Edge> inputs = graph.edgesInto(state.vertex().name());
        boolean keyed = state.vertex().isPlainContainer()
                || inputs.stream().noneMatch(Edge::carriesData)
                || inputs.stream().anyMatch(edge -> edge.routing() == Edge.Routing.HASH);
        int groups = state.keyGroups();
        int max = Math.max(1, Math.min(scaling.max(), groups));
        int least = Math.min(scaling.min(), max);
        int lower = Math.max(1, least);
        // A quota below the minimum is the cluster's to enforce: the pods are asked for, and come when there is room.
        int most = Math.max(lower, Math.min(max, state.quota().orElse(max)));
        Ladder unlimited = Ladder.of(groups, keyed, lower, groups);
        return new Bounds(
                least,
                most,
                most == groups ? unlimited : Ladder.of(groups, keyed, lower, most),
                unlimited,
                most < max ? Reason.CAPPED_BY_QUOTA : Reason.CAPPED_BY_MAX);
    }

    String limit() {
        return (reason == Reason.CAPPED_BY_QUOTA ? "a quota with room for " : "a max of ") + most;
    }
}
