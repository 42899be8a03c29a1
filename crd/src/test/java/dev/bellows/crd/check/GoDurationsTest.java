package dev.bellows.crd.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GoDurationsTest {
    @ParameterizedTest
    @CsvSource({
        "90s, PT90S",
        "1h30m, PT90M",
        "1.5h, PT90M",
        ".5s, PT0.5S",
        "250ms, PT0.25S",
        "3us, PT0.000003S",
        "0, PT0S"
    })
    void readsGoSpellings(String text, Duration expected) {
        assertThat(GoDurations.parse(text)).contains(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "5", "1d", "1 s", "-1s", "s", "1sx", "x1s", "PT1S", "1S", "9999999h"})
    void refusesOthers(String text) {
        assertThat(GoDurations.parse(text)).isEmpty();
    }

    @Test
    void randomTextIsReadOrRefusedButNeverThrows() {
        Random random = new Random(1);
        int read = 0;
        for (int round = 0; round < 20_000; round++) {
            StringBuilder text = new StringBuilder();
            random.ints(random.nextInt(8), 0, 12).forEach(i -> text.append("019..smhun-e".charAt(i)));
            Optional<Duration> duration = GoDurations.parse(text.toString());
            if (duration.isPresent()) {
                read++;
                assertThat(GoDurations.parse(duration.get().toNanos() + "ns"))
                        .as("%s", text)
                        .isEqualTo(duration);
            }
        }
        assertThat(read).isPositive();
    }
}
