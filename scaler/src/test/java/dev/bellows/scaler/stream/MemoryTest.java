package dev.bellows.scaler.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.junit.jupiter.api.Test;

class MemoryTest {

    @Test
    void readsVersionOne() throws IOException {
        Instant at = Instant.parse("2025-03-01T12:00:00Z");
        Memory expected = new Memory(
                new Memory.Rescale(at, true),
                Duration.ofMillis(7500),
                480.5,
                new Memory.Trial(2, 470),
                950.0,
                new Memory.Notice(at, Reason.INEFFECTIVE_SCALING, 12));
        try (InputStream in = Objects.requireNonNull(MemoryTest.class.getResourceAsStream("/stream-memory-v1.json"))) {
            assertThat(Memory.decode(new String(in.readAllBytes(), StandardCharsets.UTF_8)))
                    .isEqualTo(expected);
        }
        assertThat(Memory.decode(expected.encode())).isEqualTo(expected);
    }

    @Test
    void refusesANewerVersion() {
        assertThatThrownBy(() -> Memory.decode("{\"version\":2}")).hasMessageContaining("version 2");
    }
}
