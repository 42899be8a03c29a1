package dev.bellows.model.routing;

import dev.bellows.model.graph.Edge;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Step;
import java.util.HashSet;
import java.util.Set;

/**
 * The edges and steps of a batch vertex whose records every task has in full: a Broadcast edge, a Cartesian edge that is
 * not cut into chunks, a query without input, and any step that takes only from those.
 */
record Replication(Set<Step.Input> replicated) {
    static Replication of(RoutedVertex vertex) {
        Set<Step.Input> replicated = new HashSet<>();
        for (Edge edge : vertex.inputs()) {
            if (edge.routing() == Edge.Routing.BROADCAST
                    || (edge.routing() == Edge.Routing.CARTESIAN && !Splittability.of(vertex, edge))) {
                replicated.add(Step.Input.vertex(edge.from()));
            }
        }
        for (Step step : vertex.steps()) {
            if (step.inputs().isEmpty()
                    ? step.operation() instanceof Operation.Sql
                    : replicated.containsAll(step.inputs())) {
                replicated.add(Step.Input.step(step.name()));
            }
        }
        return new Replication(replicated);
    }

    boolean covers(Step.Input input) {
        return replicated.contains(input);
    }

    boolean covers(Step step) {
        return covers(Step.Input.step(step.name()));
    }

    /** Whether the step mixes this replicated input with records of which each task has only a share. */
    boolean isMergedInto(Step step, Step.Input input) {
        return covers(input) && !covers(step) && !RoutedVertex.matchesInputs(step);
    }
}
