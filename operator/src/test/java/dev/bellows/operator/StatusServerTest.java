package dev.bellows.operator;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.javaoperatorsdk.operator.health.InformerHealthIndicator;
import io.javaoperatorsdk.operator.health.InformerWrappingEventSourceHealthIndicator;
import io.javaoperatorsdk.operator.health.Status;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StatusServerTest {
    /** Running and synced, as the SDK's own health check would have it, but with or without a watch. */
    private record Informer(boolean isWatching) implements InformerHealthIndicator {
        @Override
        public boolean hasSynced() {
            return true;
        }

        @Override
        public boolean isRunning() {
            return true;
        }

        @Override
        public Status getStatus() {
            return Status.HEALTHY;
        }

        @Override
        public String getTargetNamespace() {
            return "team";
        }
    }

    private static HttpResponse<String> get(String path, Informer informer) throws Exception {
        InformerWrappingEventSourceHealthIndicator<Pod> pods = () -> Map.of("team", informer);
        var metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        metrics.counter("things").increment();
        try (var server = new StatusServer(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                () -> Main.deafInformers("Pod", pods),
                metrics)) {
            return HttpClient.newHttpClient()
                    .send(
                            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.port() + path))
                                    .build(),
                            HttpResponse.BodyHandlers.ofString());
        }
    }

    @Test
    void anInformerThatHasLostItsWatchFailsTheProbe() throws Exception {
        HttpResponse<String> deaf = get("/healthz", new Informer(false));

        assertThat(deaf.statusCode()).isEqualTo(503);
        assertThat(deaf.body()).isEqualTo("Pod is not watching team\n");
        assertThat(get("/healthz", new Informer(true)).statusCode()).isEqualTo(200);
    }

    @Test
    void servesTheMetrics() throws Exception {
        assertThat(get("/metrics", new Informer(true)).body()).contains("things_total 1");
    }
}
