package dev.bellows.model.routing;

import dev.bellows.model.graph.Edge;
import dev.bellows.model.graph.Graph;
import dev.bellows.model.graph.OnError;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Step;
import dev.bellows.model.graph.Vertex;
import dev.bellows.model.plan.Link;
import dev.bellows.model.plan.VertexPlan;
import java.util.List;

/** A vertex's steps between its data edges. The checks, the planner and the worker all decide from this alone. */
public record RoutedVertex(List<Step> steps, OnError onError, List<Edge> inputs, List<Edge> outputs) {
    public RoutedVertex {
        steps = List.copyOf(steps);
        inputs = List.copyOf(inputs);
        outputs = List.copyOf(outputs);
    }

    /** {@code edges} are the whole graph's. */
    public static RoutedVertex of(String name, List<Step> steps, OnError onError, List<Edge> edges) {
        List<Edge> data = edges.stream().filter(Edge::carriesData).toList();
        return new RoutedVertex(
                steps,
                onError,
                data.stream().filter(edge -> edge.to().equals(name)).toList(),
                data.stream().filter(edge -> edge.from().equals(name)).toList());
    }

    public static RoutedVertex of(Graph graph, String name) {
        Vertex vertex = graph.vertex(name);
        return of(name, vertex.steps(), vertex.onError(), graph.edges());
    }

    public static RoutedVertex of(VertexPlan plan) {
        return new RoutedVertex(
                plan.steps(),
                plan.onError(),
                plan.inputs().stream().map(Link::edge).toList(),
                plan.outputs().stream().map(Link::edge).toList());
    }

    /** Whether a bad record is counted or sent on, and so is a part of the answer. */
    boolean keepsBadRecords() {
        return onError == OnError.SKIP || outputs.stream().anyMatch(edge -> edge.output() == Edge.Output.ERRORS);
    }

    public static boolean writes(Step step) {
        return step.operation() instanceof Operation.WriteFiles
                || step.operation() instanceof Operation.WriteTopic
                || step.operation() instanceof Operation.Print;
    }

    /** Whether the step is an {@code exec} or a {@code java} one, of which nothing is known. */
    static boolean runsProgram(Step step) {
        return step.operation() instanceof Operation.Exec || step.operation() instanceof Operation.UserClass;
    }

    /** Whether the step tells its inputs apart. Any other takes them as one sequence of records. */
    static boolean matchesInputs(Step step) {
        return step.operation() instanceof Operation.Join || step.operation() instanceof Operation.Sql;
    }
}
