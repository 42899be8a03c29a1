package dev.bellows.controller.kube;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bellows.controller.kube.InMemoryHttp.Reply;
import dev.bellows.crd.JobGraph;
import dev.bellows.model.plugin.PluginFolder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** On an API server that accepts every write, and caches that stay empty. */
class GraphReconcilerTest implements Caches {
    private final List<String> writes = new ArrayList<>();
    private final KubernetesClient client = new InMemoryHttp(request -> {
                writes.add(request.body());
                return new Reply(200, TemplateMerge.JSON.unmarshal(request.body()));
            })
            .client();
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");
    private final InstantSource clock = () -> now;
    private final GraphReconciler reconciler = new GraphReconciler(
            client,
            Samples.INSTALLATION,
            PluginFolder.EMPTY,
            new SimpleMeterRegistry(),
            clock.withZone(ZoneOffset.UTC));
    private boolean cachesFail;

    @Test
    void silentBrokersDelayADeletionOnlyUntilTheDeadline() throws IOException {
        try (var silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            JobGraph graph = deleted("""
                    kafka: {bootstrapServers: "127.0.0.1:%d"}
                    vertices: [{name: copy, steps: [read: {topic: a}, write: {topic: b}]}]
                    """.formatted(silent.getLocalPort()));

            assertIsHeldUntilTheDeadline(graph);

            assertThat(writes)
                    .last()
                    .asString()
                    .contains("CleanupAbandoned", "the topics and groups named bellows.team-job-");
        }
    }

    @Test
    void aPassThatKeepsFailingDelaysADeletionOnlyUntilTheDeadline() {
        cachesFail = true;

        assertIsHeldUntilTheDeadline(deleted("vertices: [{name: work, image: app}]"));

        assertThat(writes)
                .satisfiesExactly(
                        first -> assertThat(first).contains("ReconcileFailed"),
                        last -> assertThat(last).contains("CleanupAbandoned"));
    }

    @Test
    void aGraphWithNothingToWaitForIsStillLookedAtAgain() {
        JobGraph invalid = graph("vertices: []");

        assertThat(reconciler.reconcile(invalid, this).getScheduleDelay())
                .contains(Duration.ofMinutes(2).toMillis());
    }

    private void assertIsHeldUntilTheDeadline(JobGraph graph) {
        assertThat(reconciler.cleanup(graph, this).isRemoveFinalizer()).isFalse();
        now = now.plus(Samples.INSTALLATION.cleanupDeadline());
        assertThat(reconciler.cleanup(graph, this).isRemoveFinalizer()).isTrue();
    }

    private JobGraph deleted(String spec) {
        JobGraph graph = graph(spec);
        graph.getMetadata().setDeletionTimestamp(now.toString());
        return graph;
    }

    private static JobGraph graph(String spec) {
        JobGraph graph = Samples.resource("team", spec);
        graph.getMetadata().setResourceVersion("1");
        return graph;
    }

    @Override
    public KubernetesClient client() {
        return client;
    }

    @Override
    public <T extends HasMetadata> Stream<T> children(Class<T> kind) {
        if (cachesFail) {
            throw new IllegalStateException("a child cannot be read");
        }
        return Stream.empty();
    }

    @Override
    public <T extends HasMetadata> Optional<T> find(Class<T> kind, ResourceID id) {
        return Optional.empty();
    }

    @Override
    public <T extends HasMetadata> void created(Class<T> kind, T child) {}

    @Override
    public <T extends HasMetadata> void updated(Class<T> kind, T child, T before) {}

    @Override
    public void statusWritten(JobGraph graph, JobGraph before) {}
}
