package example.changes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bellows.api.step.RejectedRecordException;
import dev.bellows.testkit.StepHarness;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ChangesTest {
    private StepHarness step;

    @BeforeEach
    void open() throws Exception {
        step = new StepHarness(Changes::new, Map.of("field", "degrees"), "sensor");
    }

    @Test
    void emitsOnlyWhenTheSameSensorChangesEvenAcrossARestart() throws Exception {
        assertThat(step.process(Map.of("sensor", "attic", "degrees", 20))).isEmpty();
        assertThat(step.process(Map.of("sensor", "cellar", "degrees", 9))).isEmpty();
        assertThat(step.process(Map.of("sensor", "attic", "degrees", 20))).isEmpty();
        step.restart();

        assertThat(step.process(Map.of("sensor", "attic", "degrees", 21)))
                .containsExactly(Map.of("sensor", "attic", "degrees", 21L, "was", 20L));
        assertThat(step.finish()).isEmpty();
    }

    @Test
    void rejectsARecordWithNoReadingAndRemembersTheLastGoodOne() throws Exception {
        step.process(Map.of("sensor", "attic", "degrees", 20));

        assertThatThrownBy(() -> step.process(Map.of("sensor", "attic"))).isInstanceOf(RejectedRecordException.class);
        assertThat(step.stateOf(Map.of("sensor", "attic"))).isEqualTo(Map.of("last", 20L));
    }
}
