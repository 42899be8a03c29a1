package dev.bellows.cli.stream;

import dev.bellows.cli.Surroundings;
import dev.bellows.cli.UsageException;
import dev.bellows.controller.kafka.Monitor;
import dev.bellows.controller.kafka.Watch;
import dev.bellows.controller.stream.StreamObservation;
import dev.bellows.controller.stream.StreamPlan;
import dev.bellows.controller.stream.StreamPlanner;
import dev.bellows.crd.status.JobGraphStatus;
import dev.bellows.model.graph.Graph;
import dev.bellows.model.graph.Mode;
import dev.bellows.model.graph.Vertex;
import dev.bellows.model.kafka.KafkaEnvironment;
import dev.bellows.model.plan.VertexPlan;
import dev.bellows.stream.StreamSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The Kafka half of a local run: its broker, its topics and its stream vertices. */
public final class LocalStreams implements AutoCloseable {
    /** State beyond this goes to disk. Many hosts share one heap, and their number is not known in advance. */
    private static final long HOST_MEMORY_BYTES = 32L << 20;

    private static final Duration STOP_DEADLINE = Duration.ofMinutes(1);

    private final Graph graph;
    private final LocalKafka kafka;
    private final ExecutorService stopper = Executors.newCachedThreadPool();
    private final Map<String, LocalReplicas> replicas = new LinkedHashMap<>();
    private final Monitor monitor;

    private LocalStreams(Graph graph, LocalKafka kafka, StreamSettings settings) {
        this.graph = graph;
        this.kafka = kafka;
        for (Vertex vertex : graph.verticesIn(Mode.STREAM)) {
            replicas.put(vertex.name(), new LocalReplicas(VertexPlan.of(graph, vertex.name()), settings, stopper));
        }
        KafkaEnvironment environment = kafka.environment();
        monitor = Monitor.start(
                new Watch(
                        graph,
                        environment.names(),
                        Monitor.period(graph, true),
                        environment.replicationFactor(),
                        kafka.isEmbedded(),
                        environment::connection,
                        () -> each(LocalReplicas::report)),
                InstantSource.system());
    }

    /** Starts a broker if none is named. Only for a graph that {@link TopicLayout#usesKafka uses Kafka}. */
    public static LocalStreams open(
            Graph graph, String uid, Surroundings surroundings, Path scratch, @Nullable Path pluginFolder) {
        for (Vertex vertex : graph.verticesIn(Mode.STREAM)) {
            if (vertex.isPlainContainer()) {
                throw new UsageException(
                        "vertex " + vertex.name() + " is a container that streams, which needs a cluster");
            }
        }
        LocalKafka kafka = LocalKafka.open(graph, uid, surroundings);
        return new LocalStreams(
                graph,
                kafka,
                new StreamSettings(
                        kafka.environment(),
                        surroundings.workingDirectory(),
                        scratch,
                        pluginFolder,
                        HOST_MEMORY_BYTES,
                        surroundings.out(),
                        StreamSettings.DEFAULT_IDLE_TIMEOUT));
    }

    /** For the batch tasks that publish to a topic. */
    public Map<String, String> kafkaVariables() {
        return kafka.environment().toVariables();
    }

    /** To be called about once a second, before the graph's planner. */
    public StreamPlan plan(JobGraphStatus last, Instant now) {
        return StreamPlanner.LOCAL.plan(
                graph, last, new StreamObservation(monitor.readings(), each(LocalReplicas::workload)), now);
    }

    /** Starts and stops hosts until each vertex has the size in the status. */
    public void act(JobGraphStatus status) {
        replicas.forEach((vertex, hosts) -> hosts.resize(StreamPlanner.replicas(status, vertex)));
    }

    /** Lets every host commit, and then removes the run's topics unless the graph has a stateId. */
    @Override
    public void close() {
        monitor.close();
        replicas.values().forEach(hosts -> hosts.resize(0));
        stopper.shutdown();
        try (kafka) {
            if (!stopper.awaitTermination(STOP_DEADLINE.toMillis(), TimeUnit.MILLISECONDS)) {
                stopper.shutdownNow();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private <T> Map<String, T> each(Function<LocalReplicas, T> view) {
        return replicas.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, entry -> view.apply(entry.getValue())));
    }
}
