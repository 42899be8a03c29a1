package dev.bellows.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bellows.controller.plan.ModelOperator.Bug;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("bellows.seed", 0);
    private static final long RUNS = Long.getLong("bellows.runs", 2_000);

    @Test
    void everyRandomGraphFinishesWithinItsSlotsWhateverGoesWrong() {
        LongStream.range(FIRST_SEED, FIRST_SEED + RUNS).forEach(seed -> Simulation.run(seed, Bug.NONE));
    }

    @Test
    void aSeedReplaysExactly() {
        assertThat(Simulation.run(7, Bug.NONE)).isEqualTo(Simulation.run(7, Bug.NONE));
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void aPlantedBugIsFound(Bug bug) {
        assertThatThrownBy(() -> LongStream.range(0, 500).forEach(seed -> Simulation.run(seed, bug)))
                .isInstanceOf(AssertionError.class)
                .hasCauseInstanceOf(AssertionError.class)
                .hasMessageContaining("replay with");
    }
}
