package dev.bellows.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bellows.cli.Cli;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlGraphTest {
    @TempDir
    Path folder;

    private List<String> run(String spec) {
        Cli cli = Cli.in(folder);
        Cli.Result result = cli.call("run", cli.manifest(spec));
        assertThat(result.exit()).as(result.err()).isZero();
        return result.out().lines().toList();
    }

    private static String overFile(String query) {
        return """
                vertices:
                  - name: q
                    parallelism: 1
                    steps: [{read: {path: in.jsonl}}, {sql: "%s"}, {write: {path: "-", format: JsonLines}}]
                """.formatted(query);
    }

    @Test
    void aFileWithOnlyAHeaderKeepsItsColumns() {
        Cli.in(folder).write("l.csv", "k\n1\n");
        Cli.in(folder).write("r.csv", "k,name\n");

        assertThat(run("""
                        vertices:
                          - {name: l, steps: [{read: {path: l.csv}}]}
                          - {name: r, steps: [{read: {path: r.csv}}]}
                          - {name: both, steps: [{sql: FROM l LEFT JOIN r USING (k)}, {write: {path: "-"}}]}
                        edges: [{from: l, to: both, key: [k]}, {from: r, to: both, key: [k]}]
                        """)).containsExactly("{\"k\":\"1\",\"name\":null}");
    }

    @Test
    void recordsOfAnyShapeComeBackAsTheyWent() {
        List<String> records = List.of(
                "{\"n\":1.5,\"mixed\":\"x\",\"none\":null,\"user\":{\"id\":1,\"tags\":[\"a\",null]},\"items\":[{\"q\":[1]},null]}",
                "{\"n\":2.5,\"mixed\":{\"a\":[7]},\"none\":null,\"user\":null,\"items\":[]}",
                "{\"n\":null,\"mixed\":3,\"none\":null,\"user\":{\"id\":null,\"tags\":[]},\"items\":[{\"q\":null}]}");
        Cli.in(folder).write("in.jsonl", String.join("\n", records));

        assertThat(run(overFile("FROM input"))).isEqualTo(records);
    }

    @Test
    void aFieldThatSomeRecordsLackIsNullAndNumbersWiden() {
        Cli.in(folder).write("in.jsonl", "{\"a\":1}\n{\"a\":2.5,\"b\":{\"c\":\"x\"}}\n{}\n");

        assertThat(run(overFile("SELECT sum(a) AS a, count(b.c) AS b, count(*) AS b FROM input")))
                .containsExactly("{\"a\":3.5,\"b\":1,\"b_1\":3}");
    }

    @Test
    void everyTypeCrossesAnEdgeBetweenQueries() {
        assertThat(run("""
                        vertices:
                          - name: make
                            steps:
                              - sql: >
                                  SELECT 1.50 AS money, DATE '1500-02-28' AS day, TIMESTAMP '1969-03-31 02:30:00.123456' AS moment,
                                  'hi'::BLOB AS raw, true AS flag, [{'day': DATE '2024-02-29', 'cost': 0.1, 'raw': 'x'::BLOB}] AS nested
                          - name: show
                            parallelism: 1
                            steps:
                              - sql: SELECT concat_ws(' ', money * 2, day + 1, moment, raw, NOT flag, nested::VARCHAR) AS line FROM make
                              - write: {path: "-", format: Text}
                        edges: [{from: make, to: show}]
                        """))
                .containsExactly(
                        "3.00 1500-03-01 1969-03-31 02:30:00.123456 hi false [{'day': 2024-02-29, 'cost': 0.1, 'raw': x}]");
    }

    @ParameterizedTest(name = "{0} of the keys have a match")
    @ValueSource(ints = {0, 1})
    void tasksWithAnEmptySideSeeAllItsColumns(int matches) {
        List<String> rows = run("""
                vertices:
                  - {name: l, steps: [{generate: {count: 6, fields: {k: i}}}]}
                  - name: r
                    steps:
                      - generate: {count: 6, fields: {k: i, name: "'n' + string(i)"}}
                      - filter: r.k < %d
                  - name: both
                    parallelism: 3
                    scaling: {mode: Fixed}
                    steps:
                      - sql: SELECT *, typeof(name) AS type FROM l LEFT JOIN r USING (k)
                      - write: {path: "-", format: JsonLines}
                edges: [{from: l, to: both, key: [k]}, {from: r, to: both, key: [k]}]
                """.formatted(matches));

        assertThat(rows).hasSize(6).allMatch(row -> row.contains("\"name\":") && row.contains("VARCHAR"));
        assertThat(rows).filteredOn(row -> row.contains("\"name\":null")).hasSize(6 - matches);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT count(*) AS n FROM input WHERE day > DATE '2020-01-01' AND lower(name) LIKE 'a%' AND amount * 2 > 1",
                "SELECT count(a.x) + coalesce(sum(b.y), 0)::INT AS n FROM input a JOIN input b USING (k)",
                "SELECT count(*) AS n FROM (SELECT * EXCLUDE (x), year(day::DATE), y FROM input)"
            })
    void anEmptyFileHasNullInAnyColumn(String query) {
        Cli.in(folder).write("in.jsonl", "");
        assertThat(run(overFile(query))).containsExactly("{\"n\":0}");
    }

    @Test
    void aMistypedColumnNamesTheStepAndTheCause() {
        Cli cli = Cli.in(folder);
        cli.write("in.jsonl", "{\"amount\":1}\n");

        Cli.Result result = cli.call("run", cli.manifest(overFile("SELECT amuont FROM input")));

        assertThat(result.exit()).isEqualTo(1);
        assertThat(result.err()).contains("sql", "\"amuont\" not found", "amount");
        assertThat(result.out()).isEmpty();
    }
}
