package dev.bellows.cli.run;

import dev.bellows.cli.UsageException;
import dev.bellows.crd.manifest.Manifest;
import dev.bellows.crd.spec.JobGraphSpec;
import dev.bellows.crd.spec.VertexSpec;
import dev.bellows.model.graph.Graph;
import dev.bellows.model.graph.Mode;
import dev.bellows.model.graph.RunPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Fits a valid graph to this machine, or says why it cannot run here. */
final class LocalGraph {
    private LocalGraph() {}

    static Graph of(Manifest manifest, @Nullable Integer slots) {
        if (slots != null && slots < 1) {
            throw new UsageException("--slots must be at least 1");
        }
        JobGraphSpec spec = manifest.resource().getSpec();
        Graph graph = manifest.graph();
        List<String> obstacles = obstacles(graph, spec);
        if (!obstacles.isEmpty()) {
            throw new UsageException(String.join("\n", obstacles));
        }
        int unlessGiven =
                Objects.requireNonNullElse(spec.slots(), Runtime.getRuntime().availableProcessors());
        RunPolicy policy = graph.run().withSlots(Objects.requireNonNullElse(slots, unlessGiven));
        return new Graph(graph.name(), graph.vertices(), graph.edges(), policy, graph.shuffle(), graph.kafka());
    }

    private static List<String> obstacles(Graph graph, JobGraphSpec spec) {
        List<String> obstacles = new ArrayList<>();
        if (graph.run().suspend()) {
            obstacles.add("spec.suspend: nothing could resume a local run; remove it");
        }
        for (VertexSpec vertex : spec.vertices()) {
            boolean streams = graph.vertex(vertex.name()).mode() == Mode.STREAM;
            if (vertex.steps().isEmpty() && (streams || vertex.command().isEmpty())) {
                obstacles.add("vertex %s needs a cluster: without steps, only a batch vertex's command can run here"
                        .formatted(vertex.name()));
            }
        }
        return obstacles;
    }
}
