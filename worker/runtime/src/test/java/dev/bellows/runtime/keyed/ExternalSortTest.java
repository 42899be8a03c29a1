package dev.bellows.runtime.keyed;

import static dev.bellows.runtime.Fixtures.drain;
import static dev.bellows.runtime.Fixtures.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bellows.runtime.exec.Source;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.RowCursor;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExternalSortTest {
    @TempDir
    Path folder;

    @ParameterizedTest(name = "{0} bytes, seed {1}")
    @CsvSource({"8000000, 1", "300000, 2", "1000, 3"})
    void isStableInAnyMemory(long memory, long seed) {
        var random = new Random(seed);
        List<Row> rows = IntStream.range(0, 8_000)
                .mapToObj(i -> row("a", "k" + random.nextInt(30), "b", random.nextInt(30), "arrival", i))
                .toList();

        try (var sorted =
                new SortedSource(Source.of(RowCursor.of(rows)), List.of("a", "b"), new Workspace(memory, folder))) {
            assertThat(drain(sorted::poll))
                    .isEqualTo(rows.stream()
                            .sorted(Comparator.comparing((Row row) -> (String) row.get("a"))
                                    .thenComparing(row -> (Long) row.get("b")))
                            .toList());
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void nullsComeFirstAndNumbersOfAllTypesAreInOneOrder() {
        List<Row> ordered = Stream.of(null, false, -1.5, 1L, new BigDecimal("1.5"), 2.0, 10L, "1")
                .map(value -> row("v", value))
                .toList();

        try (var sort = new ExternalSort(List.of("v"), new Workspace(1 << 20, folder))) {
            IntStream.of(5, 7, 0, 3, 6, 1, 4, 2).mapToObj(ordered::get).forEach(sort::add);
            assertThat(drain(sort.sorted())).isEqualTo(ordered);
        }
    }
}
