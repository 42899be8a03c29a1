package dev.bellows.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ValidateCommandTest {
    private static final String VALID = "vertices: [{name: a, image: busybox}]";

    @TempDir
    Path folder;

    @Test
    void checksEveryFileAndExitsWithTwoIfAnyIsBad() throws IOException {
        Cli cli = Cli.in(folder);
        Files.move(folder.resolve(cli.manifest(VALID)), folder.resolve("good.yaml"));
        String bad = cli.manifest("slot: 1\nvertices: [{name: a, steps: [{filter: r.x}]}]");

        Cli.Result result = cli.call("validate", "missing.yaml", bad, "good.yaml");

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.out()).isEqualTo("good.yaml: test is valid\n");
        assertThat(result.err())
                .hasLineCount(3)
                .contains(
                        "missing.yaml: no such file",
                        "graph.yaml: spec.slot: unknown field; did you mean slots?",
                        "graph.yaml: spec.vertices[0].steps[0]: nothing feeds this step");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void readsAManifestWithAByteOrderMark(Charset charset) throws IOException {
        Cli cli = Cli.in(folder);
        Path file = folder.resolve(cli.manifest(VALID));
        Files.writeString(file, "\uFEFF" + Files.readString(file), charset);

        assertThat(cli.call("validate", "graph.yaml").exit()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"validate", "run"})
    void findsBadSqlInAnyStatementBeforeAnythingRuns(String command) throws IOException {
        Cli cli = Cli.in(folder);
        String manifest = cli.manifest("""
                vertices:
                  - name: a
                    steps:
                      - sql: SELECT 1 AS id
                      - write: {path: out}
                      - sql: |
                          CREATE MACRO one() AS 1;
                          CREATE MACRO twice(x) AS 'é😀' || x *;
                          FROM input
                      - sql: SELECT 1; DROP VIEW input
                """);

        Cli.Result result = cli.call(command, manifest);

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.err())
                .contains(
                        "spec.vertices[0].steps[2].sql: syntax error at or near \";\" (line 2, column 37)",
                        "spec.vertices[0].steps[3].sql: the last statement must be a query");
        assertThat(folder.resolve("out")).doesNotExist();
    }

    @Test
    void validatingSqlRunsNoneOfIt() throws IOException {
        Cli cli = Cli.in(folder);
        Path copy = folder.resolve("copy.csv");
        String query = "COPY (SELECT 1) TO '%s'; PIVOT absent ON a USING sum(error('no')%s); -- done"
                .formatted(copy, " + 1".repeat(1_100));

        Cli.Result result =
                cli.call("validate", cli.manifest("vertices: [{name: a, steps: [{sql: \"%s\"}]}]".formatted(query)));

        assertThat(result.err()).isEmpty();
        assertThat(result.exit()).isZero();
        assertThat(copy).doesNotExist();
    }

    @Test
    void aBadCallExitsWithTwo() {
        assertThat(Cli.in(folder).call().exit()).isEqualTo(2);
        assertThat(Cli.in(folder).call("valdate").err()).contains("Did you mean", "validate");
    }
}
