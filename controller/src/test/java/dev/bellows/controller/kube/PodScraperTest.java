package dev.bellows.controller.kube;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.bellows.model.stream.StreamSample;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PodScraperTest {
    private static final StreamSample SAMPLE = new StreamSample(
            "a",
            StreamSample.State.RUNNING,
            null,
            2,
            Duration.ofSeconds(3),
            0,
            0,
            new StreamSample.Counts(5, 5, Map.of(), Map.of(), 0, 0),
            null);

    @Test
    void aSampleIsFiledUnderItsPod() throws IOException {
        assertThat(scrape(SAMPLE.toJson())).isEqualTo(Map.of("uid-1", SAMPLE));
    }

    @Test
    void anAnswerThatIsNoSampleOrIsHugeCountsAsNone() throws IOException {
        assertThat(scrape("<html>")).isEmpty();
        assertThat(scrape("{\"version\": 1}")).isEmpty();
        assertThat(scrape(SAMPLE.toJson() + " ".repeat(2 << 20))).isEmpty();
    }

    private static Map<String, StreamSample> scrape(String answer) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext(StreamSample.PATH, exchange -> {
            try (exchange) {
                byte[] body = answer.getBytes(StandardCharsets.UTF_8);
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
        try {
            return new PodScraper(server.getAddress().getPort())
                    .sample(List.of(pod("uid-1", "127.0.0.1"), pod("unscheduled", null)));
        } finally {
            server.stop(0);
        }
    }

    private static Pod pod(String uid, String address) {
        return new PodBuilder()
                .withNewMetadata()
                .withUid(uid)
                .endMetadata()
                .withNewStatus()
                .withPodIP(address)
                .endStatus()
                .build();
    }
}
