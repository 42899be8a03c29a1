package dev.bellows.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bellows.cli.Cli;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Programs that use pyarrow, pandas and Polars. */
class ArrowExecIT {
    @TempDir
    Path folder;

    @Test
    void theExampleKeepsExactBalances() throws Exception {
        Path example = Cli.ROOT.resolve("examples/arrow");
        Cli cli = Cli.in(folder);
        cli.write("examples/arrow/balances.py", Files.readString(example.resolve("balances.py")));
        String manifest = Files.readString(example.resolve("graph.yaml")).replace("python3", Pyarrow.PYTHON);

        Cli.Result result = cli.call("run", cli.write("graph.yaml", manifest));

        assertThat(result.exit()).as(result.err()).isZero();
        assertThat(Pyarrow.run(folder, List.of(Pyarrow.PYTHON, "-c", """
                        import pyarrow.parquet as pq
                        table = pq.read_table("out/balances").sort_by("time")
                        print(len(table), *table.schema.types)
                        print(*table.to_pylist()[-1].values())
                        """)).lines())
                .containsExactly(
                        "1000 int64 timestamp[us, tz=UTC] decimal128(9, 2) decimal128(18, 2)",
                        "9 2025-03-01 16:39:00+00:00 9.99 504.00");
    }

    @Test
    void polarsGetsAndGivesTypes() {
        Cli.Result result =
                run("""
                import polars as pl
                frame = pl.read_ipc_stream(sys.stdin.buffer)
                frame = frame.with_columns(kind=pl.col("text").cast(pl.Categorical), seen=pl.lit(str(frame.dtypes[0])))
                frame.write_ipc_stream(sys.stdout.buffer, compression="zstd")
                """, "SELECT typeof(price) AS a, typeof(\"at\") AS b, texts[1] AS c, kind, seen FROM input");

        assertThat(result.out().lines()).as(result.err()).containsExactly("""
                {"a":"DECIMAL(5,2)","b":"TIMESTAMP_NS","c":"longer than twelve bytes","kind":"a",\
                "seen":"Decimal(precision=5, scale=2)"}""");
    }

    @Test
    void aDurationIsNotRounded() {
        String program = """
                table = pa.table({"spans": pa.array([[%d]], pa.list_(pa.duration("ns")))})
                with pa.ipc.new_stream(sys.stdout.buffer, table.schema) as out:
                    out.write_table(table)
                """;
        String query = "SELECT epoch_us(spans[1]) AS us FROM input";

        assertThat(run(program.formatted(2000), query).out().lines()).containsExactly("{\"us\":2}");
        assertThat(run(program.formatted(2001), query).err()).contains("microsecond");
    }

    private Cli.Result run(String program, String query) {
        Cli cli = Cli.in(folder);
        cli.write("program.py", "import sys\nimport pyarrow as pa\n" + program);
        return cli.call("run", cli.manifest("""
                vertices:
                  - name: only
                    parallelism: 1
                    steps:
                      - generate: {count: 1, fields: {id: i}}
                      - name: typed
                        sql: >-
                          SELECT 1.5::DECIMAL(5, 2) AS price, TIMESTAMP_NS '2025-03-01' AS "at", 'a' AS text,
                            ['longer than twelve bytes'] AS texts
                      - exec: {command: [%s, program.py], format: Arrow}
                      - sql: %s
                      - write: {path: "-"}
                """.formatted(Pyarrow.PYTHON, query)));
    }
}
