package dev.bellows.model.routing;

import dev.bellows.model.graph.Edge;
import dev.bellows.model.graph.Graph;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Step;
import java.util.Collections;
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
        return of(RoutedVertex.of(graph, edge.to()), edge);
    }

    static boolean of(RoutedVertex vertex, Edge edge) {
        if (edge.routing() == Edge.Routing.CARTESIAN) {
            if (vertex.inputs().stream().anyMatch(Splittability::dividesTasks)) {
                // The other input already tells the tasks apart, so each of them needs all of this one.
                return false;
            }
            if (!needsWholeSide(vertex)) {
                // SingleTask leaves the vertex one task, and so one chunk, unless keepsAnswerInChunks holds.
                return true;
            }
        }
        if (edge.routing() == Edge.Routing.FORWARD
                || edge.routing() == Edge.Routing.BROADCAST
                || !edge.sortBy().isEmpty()) {
            return false;
        }
        // A bad record of an input that is read again would be reported again.
        boolean repeatsBadRecords = vertex.inputs().size() > 1 && vertex.keepsBadRecords();
        // A Forward consumer relies on finding each key in one task.
        boolean passesKeysOn = edge.routing() == Edge.Routing.HASH
                && vertex.outputs().stream().anyMatch(output -> output.routing() == Edge.Routing.FORWARD);
        return !repeatsBadRecords
                && !passesKeysOn
                && vertex.steps().stream().noneMatch(Splittability::runsUserCode)
                && keepsAnswerInChunks(vertex, edge);
    }

    /** A program is taken to work on any chunk of its one input, and a query on any combination of chunks. */
    static boolean keepsAnswerInChunks(RoutedVertex vertex, Edge edge) {
        Set<Step.Input> shared = new HashSet<>(Set.of(Step.Input.vertex(edge.from())));
        boolean keepsBadRecords = vertex.keepsBadRecords();
        boolean lastIsShared = false;
        for (Step step : vertex.steps()) {
            List<Boolean> inputs = step.inputs().stream().map(shared::contains).toList();
            lastIsShared = inputs.contains(true);
            if (!(lastIsShared ? takesAShare(step, inputs) : !keepsBadRecords && mayRepeat(step))) {
                return false;
            }
            if (lastIsShared) {
                shared.add(Step.Input.step(step.name()));
            }
        }
        return lastIsShared;
    }

    private static boolean dividesTasks(Edge edge) {
        return edge.routing() != Edge.Routing.CARTESIAN && edge.routing() != Edge.Routing.BROADCAST;
    }

    private static boolean needsWholeSide(RoutedVertex vertex) {
        return vertex.steps().stream()
                .map(Step::operation)
                .anyMatch(operation -> operation instanceof Operation.Join || operation instanceof Operation.Aggregate);
    }

    private static boolean runsUserCode(Step step) {
        return RoutedVertex.runsProgram(step) || step.operation() instanceof Operation.Sql;
    }

    private static boolean takesAShare(Step step, List<Boolean> sharedInputs) {
        if (RoutedVertex.matchesInputs(step)) {
            // A left row that met only some of the right side would wrongly count as unmatched.
            boolean needsWholeRight =
                    step.operation() instanceof Operation.Join join && join.kind() == Operation.Join.Kind.LEFT;
            return Collections.frequency(sharedInputs, true) == 1 && (!needsWholeRight || sharedInputs.get(0));
        }
        return !sharedInputs.contains(false) && !(step.operation() instanceof Operation.Aggregate);
    }

    /** What a task reads or generates depends on its index, so another task cannot do the same again. */
    private static boolean mayRepeat(Step step) {
        return !RoutedVertex.writes(step) && (!step.inputs().isEmpty() || step.operation() instanceof Operation.Sql);
    }
}
