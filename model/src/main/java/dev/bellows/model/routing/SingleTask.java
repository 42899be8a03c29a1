package dev.bellows.model.routing;

import dev.bellows.model.graph.Edge;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Step;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Finds the batch vertices whose answer could change with their size, in a way that {@link Copies} cannot prevent. */
public final class SingleTask {
    private SingleTask() {}

    /** Why the vertex must have one task, and how to rewire it for more. */
    public static Optional<String> reason(RoutedVertex vertex) {
        boolean givesRecords = vertex.keepsBadRecords()
                || !vertex.outputs().isEmpty()
                || vertex.steps().stream().anyMatch(RoutedVertex::writes);
        if (!givesRecords) {
            return Optional.empty();
        }
        Replication replication = Replication.of(vertex);
        return unpairedProduct(vertex, replication)
                .or(() -> programOnCopies(vertex, replication))
                .or(() -> rejectingWrite(vertex, replication))
                .or(() -> windowInKey(vertex));
    }

    private static Optional<String> unpairedProduct(RoutedVertex vertex, Replication replication) {
        return vertex.inputs().stream()
                .filter(edge -> edge.routing() == Edge.Routing.CARTESIAN
                        && !replication.covers(Step.Input.vertex(edge.from()))
                        && !Splittability.keepsAnswerInChunks(vertex, edge))
                .findFirst()
                .map(edge -> ("several tasks would repeat records that are not paired with those from %s;"
                                + " pair the Cartesian inputs in the first step, with a join or a query, or route them by Rebalance")
                        .formatted(edge.from()));
    }

    /**
     * A program may pass a replicated record on, or only look things up in it, or pick its part by the task's index. So
     * neither one task's results nor all tasks' are sure to be the answer, unless they only serve as a join's table.
     */
    private static Optional<String> programOnCopies(RoutedVertex vertex, Replication replication) {
        Map<Step.Input, String> programBehind = new HashMap<>();
        boolean feedsEdges = vertex.outputs().stream().anyMatch(edge -> edge.output() == Edge.Output.MAIN);
        for (int i = 0; i < vertex.steps().size(); i++) {
            Step step = vertex.steps().get(i);
            Optional<String> program =
                    RoutedVertex.runsProgram(step) && step.inputs().stream().anyMatch(replication::covers)
                            ? Optional.of(step.name())
                            : step.inputs().stream()
                                    .map(programBehind::get)
                                    .filter(Objects::nonNull)
                                    .findFirst();
            if (program.isEmpty() || (!replication.covers(step) && RoutedVertex.matchesInputs(step))) {
                continue;
            }
            boolean leaves = RoutedVertex.writes(step)
                    || (feedsEdges && i == vertex.steps().size() - 1);
            if (leaves || !replication.covers(step)) {
                return Optional.of(("every task would give step %s the same records, and it may pass them on;"
                                + " route them by Hash or Rebalance, or join them to the other input before that step")
                        .formatted(program.get()));
            }
            programBehind.put(Step.Input.step(step.name()), program.get());
        }
        return Optional.empty();
    }

    /** Only the task that writes would find the records that cannot be written, and keep them from later steps. */
    private static Optional<String> rejectingWrite(RoutedVertex vertex, Replication replication) {
        if (!vertex.keepsBadRecords()) {
            return Optional.empty();
        }
        Map<Step.Input, String> writeBehind = new HashMap<>();
        for (Step step : vertex.steps()) {
            Optional<String> write = step.inputs().stream()
                    .map(writeBehind::get)
                    .filter(Objects::nonNull)
                    .findFirst();
            if (replication.covers(step)) {
                write.or(() -> Optional.of(step.name()).filter(name -> RoutedVertex.writes(step)))
                        .ifPresent(name -> writeBehind.put(Step.Input.step(step.name()), name));
            } else if (write.isPresent() && RoutedVertex.matchesInputs(step)) {
                return Optional.of("step %s may reject records that every task needs; write them in the vertex before"
                        .formatted(write.get()));
            }
        }
        return Optional.empty();
    }

    /** A window replaces these fields, so records that differ in them can fall into one group. */
    private static Optional<String> windowInKey(RoutedVertex vertex) {
        return vertex.steps().stream()
                .filter(step -> step.operation() instanceof Operation.Aggregate aggregate
                        && aggregate.window() != null
                        && (aggregate.key().contains("windowStart")
                                || aggregate.key().contains("windowEnd")))
                .findFirst()
                .map(step -> ("step %s makes its own windowStart and windowEnd, so a window's records would lie in"
                                + " several tasks; leave those fields out of the edge's key")
                        .formatted(step.name()));
    }
}
