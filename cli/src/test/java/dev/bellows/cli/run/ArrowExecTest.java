package dev.bellows.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bellows.cli.Cli;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With {@code cat} for a program, what goes out as Arrow comes back. */
class ArrowExecTest {
    @TempDir
    Path folder;

    @Test
    void typesAndValuesComeBack() {
        String row = """
                SELECT 1::TINYINT a, 18446744073709551615::UBIGINT b, 0.1::FLOAT c, 1.50::DECIMAL(5, 2) d, true e, \
                DATE '2025-03-01' f, TIME '12:00:00.123456' g, TIMESTAMP_NS '2025-03-01 00:00:00.123456789' h, \
                TIMESTAMPTZ '2025-03-01 00:00:00.123456Z' i, INTERVAL '1 month 2 days 3 microseconds' j, 'é' k, \
                'a'::BLOB l, [{'x': 1::SMALLINT}, NULL] m, MAP([1], ['a']) n, TIMESTAMP_MS '2025-03-01' o, NULL p, \
                TIME_NS '12:00:00.123456789' q, TIMESTAMPTZ_NS '2025-03-01 00:00:00.123456789Z' r""";
        String same = "SELECT typeof(x) = typeof(y) AND x::VARCHAR = y::VARCHAR AS same FROM input x, (" + row + ") y";

        assertThat(succeed(run(1, row, "cat", same))).isEqualTo("{\"same\":true}");
    }

    @Test
    void whatArrowLacksGoesAsTextOrADecimal() {
        String row = "SELECT TIMETZ '12:00:00+02' a, '[1]'::JSON b, 9007199254740993::HUGEINT c";

        assertThat(succeed(run(1, row, "cat", "FROM input")))
                .isEqualTo("{\"a\":\"12:00:00+02\",\"b\":\"[1]\",\"c\":9007199254740993}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            cat                                # {"n":200000,"total":19999900000}
            cat >held; cat held                # {"n":200000,"total":19999900000}
            cat >/dev/null                     # {"n":0,"total":null}
            true                               # {"n":0,"total":null}
            """)
    void noOrderOfReadingAndPrintingDeadlocks(String script, String expected) {
        Cli.Result result = run(200_000, "FROM input", script, "SELECT count(*) n, sum(id) total FROM input");

        assertThat(succeed(result)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            cat; echo broken >&2; exit 3 # Exit status 3. Standard error ends: broken
            head -c -8                   # cut short
            head -c -20                  # cut short
            head -c 3                    # cut short
            echo hello; cat              # other than one Arrow IPC stream, at byte 0
            cat; echo done               # other than one Arrow IPC stream
            tee held; cat held           # other than one Arrow IPC stream
            sleep 600                    # for its timeout of 0.5s. It was still running, and was killed
            """)
    void aFaultOfTheProgramFailsTheTask(String script, String message) {
        Cli.Result result = run(10, "FROM input", script, "FROM input");

        assertThat(result.exit()).isNotZero();
        assertThat(result.err()).contains(message);
        assertThat(result.out()).isEmpty();
    }

    @Test
    void theSchemaThatComesBackIsClosed() {
        Cli cli = Cli.in(folder);
        cli.write("in.jsonl", "{\"total\":1,\"Total\":2}\n");
        String manifest = """
                vertices:
                  - name: only
                    steps:
                      - read: {path: in.jsonl}
                      - exec: {command: [cat], format: Arrow}
                      - filter: r.%s > 0
                      - write: {path: "-"}
                """;

        assertThat(succeed(cli.call("run", cli.manifest(manifest.formatted("total")))))
                .isEqualTo("{\"total\":1,\"Total\":2}");
        assertThat(cli.call("run", cli.manifest(manifest.formatted("totl"))).err())
                .contains("did you mean total?");
    }

    @Test
    void aProgramMayNeedAColumnThatOnlyAnotherTaskMeets() {
        Cli cli = Cli.in(folder);
        cli.write("in/a.jsonl", "{\"id\":1}\n");
        cli.write("in/b.jsonl", "{\"id\":2,\"discount\":5}\n");

        Cli.Result result = cli.call("run", cli.manifest("""
                vertices:
                  - name: only
                    parallelism: 2
                    scaling: {min: 2}
                    steps:
                      - read: {path: in}
                      - exec: {command: [sh, -c, 'cat >$$ && grep -q discount $$ && cat $$'], format: Arrow}
                      - write: {path: "-"}
                """));

        assertThat(succeed(result).lines())
                .containsExactlyInAnyOrder("{\"id\":1,\"discount\":null}", "{\"id\":2,\"discount\":5}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            {read: {path: in, format: Arrow}}                                                    # only for exec steps
            {read: {path: in}}, {write: {path: out, format: Arrow}}                              # only for exec steps
            {read: {topic: in, format: Arrow}}                                                   # only for exec steps
            {read: {path: in}}, {exec: {command: [cat], format: Arrow, protocol: Reply}}         # only for the protocol Pipe
            {generate: {rate: 1, fields: {id: i}}}, {exec: {command: [cat], format: Arrow}}      # only for the protocol Pipe
            """)
    void arrowIsRefusedElsewhere(String steps, String message) {
        Cli cli = Cli.in(folder);
        String mode = steps.contains("path") ? "Batch" : "Stream";

        Cli.Result result = cli.call(
                "validate", cli.manifest("vertices: [{name: only, mode: %s, steps: [%s]}]".formatted(mode, steps)));

        assertThat(result.exit()).isNotZero();
        assertThat(result.out() + result.err()).contains("format: Arrow is " + message);
    }

    private Cli.Result run(int records, String before, String script, String after) {
        Cli cli = Cli.in(folder);
        return cli.call("run", cli.manifest("""
                retries: 0
                vertices:
                  - name: only
                    parallelism: 1
                    steps:
                      - generate: {count: %d, fields: {id: i}}
                      - name: before
                        sql: >-
                          %s
                      - exec: {command: [sh, -c, '%s'], format: Arrow, timeout: %s}
                      - sql: >-
                          %s
                      - write: {path: "-"}
                """.formatted(
                        records, before, script, script.startsWith("sleep") ? "500ms" : "1m", after)));
    }

    private static String succeed(Cli.Result result) {
        assertThat(result.exit()).as(result.err()).isZero();
        return result.out().strip();
    }
}
