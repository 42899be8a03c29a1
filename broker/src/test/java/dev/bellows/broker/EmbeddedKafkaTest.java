package dev.bellows.broker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;

class EmbeddedKafkaTest {
    @Test
    void servesOnLoopbackAndKeepsItsTopicsOverARestart() throws Exception {
        try (var kafka = EmbeddedKafka.start();
                var admin = Admin.create(Map.of("bootstrap.servers", kafka.bootstrapServers()))) {
            admin.createTopics(List.of(new NewTopic("kept", 2, (short) 1)))
                    .all()
                    .get();

            kafka.restart(() -> {});

            assertThat(kafka.bootstrapServers()).startsWith("127.0.0.1:");
            assertThat(admin.listTopics().names().get()).containsExactly("kept");
        }
    }
}
