package dev.bellows.scaler.batch;

import dev.bellows.model.graph.Edge;
import dev.bellows.model.graph.Graph;
import dev.bellows.model.graph.OnError;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Step;
import dev.bellows.model.graph.Vertex;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Works out whether one input of a vertex may be shared among several tasks that each read the other inputs again. It
 * may if every record that leaves the vertex stems from exactly one record of that input.
 */
public final class Splittability {
    private Splittability() {}

    public static boolean of(Graph graph, Edge edge) {
        Vertex vertex = graph.vertex(edge.to());
        if (edge.routing() == Edge.Routing.CARTESIAN && !needsWholeSide(vertex)) {
            // Asking for a product says that the steps work on any combination of chunks.
            return true;
        }
        if (edge.routing() == Edge.Routing.FORWARD
                || edge.routing() == Edge.Routing.BROADCAST
                || !edge.sortBy().isEmpty()) {
            return false;
        }
        List<Edge> outputs = graph.edgesOutOf(vertex.name());
        boolean othersAreReadAgain = graph.edgesInto(vertex.name()).stream()
                        .filter(Edge::carriesData)
                        .count()
                > 1;
        // A bad record of an input that is read again would be reported again.
        boolean keepsBadRecords = vertex.onError() == OnError.SKIP
                || outputs.stream().anyMatch(output -> output.output() == Edge.Output.ERRORS);
        // A Forward consumer relies on finding each key in one task.
        boolean passesKeysOn = edge.routing() == Edge.Routing.HASH
                && outputs.stream().anyMatch(output -> output.routing() == Edge.Routing.FORWARD);
        return !(othersAreReadAgain && keepsBadRecords) && !passesKeysOn && isRecordByRecord(vertex, edge.from());
    }

    private static boolean needsWholeSide(Vertex vertex) {
        return !vertex.operations(Operation.Join.class).isEmpty()
                || !vertex.operations(Operation.Aggregate.class).isEmpty();
    }

    private static boolean isRecordByRecord(Vertex vertex, String input) {
        Set<Step.Input> shared = new HashSet<>(Set.of(Step.Input.vertex(input)));
        boolean lastIsShared = false;
        for (Step step : vertex.steps()) {
            List<Boolean> inputs = step.inputs().stream().map(shared::contains).toList();
            lastIsShared = inputs.contains(true);
            if (!(lastIsShared ? takesAShare(step.operation(), inputs) : mayRepeat(step.operation()))) {
                return false;
            }
            if (lastIsShared) {
                shared.add(Step.Input.step(step.name()));
            }
        }
        return lastIsShared;
    }

    private static boolean takesAShare(Operation operation, List<Boolean> sharedInputs) {
        if (operation instanceof Operation.Join join) {
            // A left row that met only some of the right side would wrongly count as unmatched.
            return sharedInputs.contains(false) && (join.kind() == Operation.Join.Kind.INNER || sharedInputs.get(0));
        }
        boolean writes = operation instanceof Operation.WriteFiles
                || operation instanceof Operation.WriteTopic
                || operation instanceof Operation.Print;
        return !sharedInputs.contains(false) && (writes || isStateless(operation));
    }

    /** Roots may not: what they read depends on the task's index. */
    private static boolean mayRepeat(Operation operation) {
        return isStateless(operation)
                || operation instanceof Operation.Aggregate
                || operation instanceof Operation.Join;
    }

    private static boolean isStateless(Operation operation) {
        return operation instanceof Operation.Filter
                || operation instanceof Operation.SetFields
                || operation instanceof Operation.Select
                || operation instanceof Operation.Explode;
    }
}
