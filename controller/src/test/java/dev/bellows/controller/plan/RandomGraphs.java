package dev.bellows.controller.plan;

import dev.bellows.model.graph.Edge;
import dev.bellows.model.graph.Edge.Routing;
import dev.bellows.model.graph.Format;
import dev.bellows.model.graph.Graph;
import dev.bellows.model.graph.InputConstraint;
import dev.bellows.model.graph.Mode;
import dev.bellows.model.graph.OnError;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.RunPolicy;
import dev.bellows.model.graph.Scaling;
import dev.bellows.model.graph.Step;
import dev.bellows.model.graph.Vertex;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Small batch graphs with every kind of edge, constraint, manager and limit. */
final class RandomGraphs {
    private final Random random;
    private final List<Vertex> vertices = new ArrayList<>();
    private final List<Edge> edges = new ArrayList<>();

    private RandomGraphs(Random random) {
        this.random = random;
    }

    static Graph next(Random random) {
        var builder = new RandomGraphs(random);
        int size = 1 + random.nextInt(6);
        for (int index = 0; index < size; index++) {
            builder.addVertex("v" + index);
        }
        var run = new RunPolicy(1 + random.nextInt(10), random.nextInt(4), false, null, null, "", null);
        return new Graph("random", builder.vertices, builder.edges, run, null, null);
    }

    private void addVertex(String name) {
        List<Vertex> earlier = new ArrayList<>(vertices);
        Collections.shuffle(earlier, random);
        List<Vertex> producers = earlier.stream()
                .filter(vertex -> !vertex.isPlainContainer())
                .limit(pick(0, 1, 1, 2, 2, 3))
                .toList();
        boolean plain = producers.isEmpty() && random.nextInt(4) == 0;
        boolean join = producers.size() == 2 && random.nextBoolean();
        List<Routing> routings = join
                ? pick(
                        List.of(Routing.HASH, Routing.HASH),
                        List.of(Routing.CARTESIAN, Routing.CARTESIAN),
                        List.of(Routing.FORWARD, Routing.BROADCAST),
                        List.of(Routing.REBALANCE, Routing.BROADCAST))
                : producers.stream()
                        .map(unused ->
                                pick(Routing.HASH, Routing.HASH, Routing.REBALANCE, Routing.FORWARD, Routing.BROADCAST))
                        .toList();
        for (int position = 0; position < producers.size(); position++) {
            Edge.Exchange exchange = random.nextInt(4) == 0 ? Edge.Exchange.PIPELINED : Edge.Exchange.BLOCKING;
            addEdge(producers.get(position), name, routings.get(position), exchange);
        }
        earlier.stream()
                .filter(vertex -> !producers.contains(vertex) && random.nextInt(6) == 0)
                .forEach(vertex -> addEdge(vertex, name, Routing.ORDER, Edge.Exchange.BLOCKING));

        boolean partitioned = routings.contains(Routing.HASH) || routings.contains(Routing.REBALANCE);
        Integer parallelism = partitioned || random.nextBoolean() ? Integer.valueOf(1 + random.nextInt(5)) : null;
        if (producers.isEmpty() && random.nextInt(10) == 0) {
            parallelism = 0;
        }
        vertices.add(new Vertex(
                name,
                Mode.BATCH,
                plain ? List.of() : steps(producers, join),
                null,
                parallelism,
                null,
                random.nextInt(5) == 0 ? Integer.valueOf(1 + random.nextInt(3)) : null,
                pick(InputConstraint.ANY, InputConstraint.ANY, InputConstraint.ALL),
                scaling(),
                OnError.FAIL));
    }

    private void addEdge(Vertex from, String to, Routing routing, Edge.Exchange exchange) {
        List<String> key = routing == Routing.HASH ? List.of("k") : List.of();
        edges.add(new Edge(from.name(), to, routing, key, List.of(), null, exchange, Edge.Output.MAIN));
    }

    private List<Step> steps(List<Vertex> producers, boolean join) {
        Operation first;
        if (producers.isEmpty()) {
            first = pick(
                    new Operation.ReadFiles("in", Format.TEXT, Map.of(), null, null),
                    new Operation.Generate(10L, null, Map.of()));
        } else if (join) {
            first = new Operation.Join(List.of("k"), List.of("k"), pick(Operation.Join.Kind.values()), null, "");
        } else {
            first = new Operation.Select(List.of("k"));
        }
        var head = new Step(
                "first",
                producers.stream()
                        .map(vertex -> Step.Input.vertex(vertex.name()))
                        .toList(),
                first);
        var write = new Operation.WriteFiles("out", Format.TEXT, List.of(), Operation.WriteFiles.IfExists.REPLACE);
        return random.nextInt(3) == 0
                ? List.of(head, new Step("write", List.of(Step.Input.step("first")), write))
                : List.of(head);
    }

    private Scaling scaling() {
        double slowStart = pick(0.0, 0.0, 0.25, 1.0);
        return new Scaling(
                pick(
                        Scaling.Control.AUTO,
                        Scaling.Control.AUTO,
                        Scaling.Control.AUTO,
                        Scaling.Control.FIXED,
                        Scaling.Control.ADVISE),
                pick(1, 1, 2),
                pick(Integer.MAX_VALUE, Integer.MAX_VALUE, 3),
                pick(null, null, "fair", "immediate"),
                pick(1_000L, 10_000L, 1_000_000L),
                slowStart,
                Math.max(slowStart, pick(0.0, 0.75)),
                Duration.ofMinutes(1),
                null,
                null,
                null);
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
