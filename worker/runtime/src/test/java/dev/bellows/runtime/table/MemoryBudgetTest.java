package dev.bellows.runtime.table;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryBudgetTest {
    private static final long MI = 1 << 20;

    @ParameterizedTest
    @ValueSource(longs = {512, 1024, 4096, 65_536})
    void theHeapAndTheDatabaseFitInThePod(long limitMi) {
        long heap = limitMi * MI * 3 / 10;
        MemoryBudget budget = MemoryBudget.of(limitMi * MI, heap, heap, 64);

        assertThat(heap + budget.memoryBytes()).isBetween(limitMi * MI / 2, limitMi * MI * 8 / 10);
        assertThat(budget.memoryBytes() / budget.threads()).isGreaterThan(100 * MI);
    }

    @Test
    void tasksInOneProcessShareTheMemory() {
        long each = MemoryBudget.of(8192 * MI, 2048 * MI, 256 * MI, 8).memoryBytes();
        assertThat(8 * each + 2048 * MI).isLessThan(8192 * MI);
    }
}
