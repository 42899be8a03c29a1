package dev.bellows.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.bellows.runtime.exec.StepFailure;
import dev.bellows.runtime.files.Split;
import dev.bellows.runtime.files.StoredFile;
import dev.bellows.runtime.keyed.Workspace;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.RowCursor;
import dev.bellows.runtime.sql.Column;
import dev.bellows.runtime.sql.SqlEngine;
import dev.bellows.runtime.sql.SqlEngine.ParquetTable;
import dev.bellows.runtime.sql.SqlEngine.Table;
import dev.bellows.runtime.sql.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TimeZone;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DuckDbEngineTest {
    private static final Budget SMALL = new Budget(64 << 20, 1);

    @TempDir
    Path folder;

    private static List<Row> drain(SqlEngine.Result result) {
        try (result) {
            return Stream.generate(result::next).takeWhile(Objects::nonNull).toList();
        }
    }

    private List<Row> run(String query, Table... tables) {
        return drain(new DuckDbEngine().run("q", query, List.of(tables), new Workspace(1 << 20, folder)));
    }

    @Test
    void spillsWhatDoesNotFitAndLeavesNothing() throws Exception {
        String sort = "SELECT md5(i::VARCHAR) || repeat('x', 200) AS text FROM range(500000) t(i) ORDER BY text";
        try (SqlEngine.Result result = DuckDbEngine.run("q", sort, List.of(), Database.open(SMALL, folder))) {
            assertThat(folder).isDirectoryRecursivelyContaining(Files::isRegularFile);
            assertThat(Stream.generate(result::next).takeWhile(Objects::nonNull).count())
                    .isEqualTo(500_000);
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aFailureLateInTheResultIsNotAnEarlyEnd() {
        assertThatExceptionOfType(StepFailure.class)
                .isThrownBy(() ->
                        run("SELECT CASE WHEN i < 900000 THEN i ELSE error('too late') END FROM range(1000000) t(i)"))
                .withMessageContaining("too late");
    }

    @Test
    void aQueryReachesNoFileAndNoExtension() throws IOException {
        String file = Database.literal(
                Files.writeString(folder.resolve("other.csv"), "a\n1\n").toString());
        assertThat(run("""
                        SELECT DISTINCT value FROM duckdb_settings()
                        WHERE name IN ('autoinstall_known_extensions', 'autoload_known_extensions', 'enable_external_access')""")).containsExactly(Row.of(Map.of("value", "false")));
        for (String query : List.of("FROM read_csv(" + file + ")", "COPY (SELECT 2) TO " + file + "; SELECT 1")) {
            assertThatExceptionOfType(StepFailure.class)
                    .isThrownBy(() -> run(query))
                    .withMessageContaining("use read and write steps")
                    .matches(StepFailure::isPermanent);
        }
        assertThatExceptionOfType(StepFailure.class)
                .isThrownBy(() -> run("SET memory_limit = '1TB'; SELECT 1"))
                .withMessageContaining("locked");
    }

    @Test
    void anInterruptStopsAQuery() throws IOException, SQLException {
        try (Database database = Database.open(SMALL, folder)) {
            Thread.currentThread().interrupt();
            assertThatExceptionOfType(SQLException.class)
                    .isThrownBy(() -> database.execute("SELECT max(hash(i)) FROM range(1000000000000000) t(i)"))
                    .withMessageContaining("stopped");
        } finally {
            Thread.interrupted();
        }
    }

    @Test
    void aTimestampThatTheMachinesClocksSkipComesOutAsItIs() {
        TimeZone before = TimeZone.getDefault();
        TimeZone.setDefault(TimeZone.getTimeZone("Europe/Berlin"));
        try {
            Instant skipped = Instant.parse("2024-03-31T02:30:00Z");
            assertThat(run("SELECT t, [{'at': t}] AS nested FROM (SELECT TIMESTAMP '2024-03-31 02:30:00' AS t)"))
                    .extracting(Row::toMap)
                    .containsExactly(Map.of("t", skipped, "nested", List.of(Map.of("at", skipped))));
        } finally {
            TimeZone.setDefault(before);
        }
    }

    @Test
    void anEmptyTableKeepsItsColumnsAndTheirTypes() {
        var empty = new SqlEngine.RecordTable(
                List.of("input"), List.of(new Column("day", ValueType.of(ValueType.Kind.DATE))), 0, RowCursor.EMPTY);
        assertThat(run("SELECT column_name, column_type FROM (DESCRIBE input)", empty))
                .extracting(Row::toMap)
                .containsExactly(Map.of("column_name", "day", "column_type", "DATE"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 7})
    void theSharesOfParquetFilesAddUpToTheWhole(int tasks) throws IOException, SQLException {
        List<StoredFile> files = new ArrayList<>();
        try (Database database = Database.open(SMALL, folder)) {
            for (int i = 0; i < 3; i++) {
                Path file = folder.resolve("it's " + i + ".parquet");
                database.execute("COPY (SELECT i FROM range(%d, %d) t(i)) TO %s (ROW_GROUP_SIZE 2048)"
                        .formatted(i * 9_000, (i + 1) * 9_000, Database.literal(file.toString())));
                files.add(new StoredFile(file.toString(), Files.size(file), null));
            }
        }
        List<Object> all = new ArrayList<>();
        for (int task = 0; task < tasks; task++) {
            List<Row> share = run(
                    "FROM input", new ParquetTable(List.of("input"), files.get(0), Split.share(files, task, tasks)));
            assertThat(share).isNotEmpty().allMatch(row -> row.size() == 1);
            share.forEach(row -> all.add(row.get("i")));
        }
        assertThat(all.stream().sorted().toList())
                .isEqualTo(LongStream.range(0, 27_000).boxed().toList());
    }
}
