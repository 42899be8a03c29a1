package dev.bellows.crd.check;

import dev.bellows.model.analysis.GraphColumns;
import dev.bellows.model.graph.Graph;
import java.util.function.BiConsumer;

/** Reports, each at its place, what the columns that are known without the data have against a graph. */
final class FieldNameChecks {
    private FieldNameChecks() {}

    /** The graph must have no other problem. */
    static void check(Graph graph, Topology topology) {
        GraphColumns.Problems certain = GraphColumns.problems(graph);
        report(certain, graph, topology, Place::refuse);
        if (certain.isEmpty()) {
            report(GraphColumns.likelyProblems(graph), graph, topology, Place::warn);
        }
    }

    private static void report(
            GraphColumns.Problems problems, Graph graph, Topology topology, BiConsumer<Place, String> how) {
        for (GraphColumns.StepProblem problem : problems.ofSteps()) {
            StepKind kind = StepKind.of(
                            topology.vertex(problem.vertex()).steps().get(problem.step()))
                    .get(0);
            how.accept(
                    topology.place(problem.vertex())
                            .at("steps")
                            .at(problem.step())
                            .at(kind.field()),
                    problem.message());
        }
        for (GraphColumns.EdgeProblem problem : problems.ofEdges()) {
            how.accept(
                    topology.edges().get(graph.edges().indexOf(problem.edge())).place(), problem.message());
        }
    }
}
