package dev.bellows.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bellows.cli.Cli;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EdgesAndFilesTest {
    private @TempDir Path folder;
    private Cli cli;

    @BeforeEach
    void createCli() {
        cli = Cli.in(folder);
    }

    @Test
    void aFolderBeneathAFileIsRefusedWithoutRetries() {
        cli.write("taken", "");

        Cli.Result result = cli.call("run", cli.manifest("""
                vertices: [{name: a, steps: [{generate: {count: 1, fields: {id: i}}}, {write: {path: taken/out}}]}]
                """));

        assertThat(result.exit()).isEqualTo(1);
        assertThat(result.err()).contains("taken is a file").doesNotContain("run again");
    }

    @ParameterizedTest
    @ValueSource(strings = {"few", "many"})
    void anAggregateAfterABroadcastJoinKeepsTheHashEdgesKey(String left) throws IOException {
        succeed(cli.manifest("""
                vertices:
                  - {name: few, steps: [{generate: {count: 2, fields: {k: i}}}]}
                  - {name: many, steps: [{generate: {count: 9, fields: {k: i %% 3}}}]}
                  - name: both
                    parallelism: 3
                    steps: [{join: {left: %s}}, {aggregate: {fields: {c: count()}}}, {write: {path: out}}]
                edges: [{from: few, to: both, key: [k], routing: Broadcast}, {from: many, to: both, key: [k]}]
                """.formatted(left)));

        assertThat(cli.published("out")).containsExactlyInAnyOrder("{\"k\":0,\"c\":3}", "{\"k\":1,\"c\":3}");
    }

    @Test
    void aLeftJoinMayHaveKeysThatDifferOnlyInCase() throws IOException {
        succeed(cli.manifest("""
                vertices:
                  - {name: all, steps: [{generate: {count: 2, fields: {ID: i}}}]}
                  - {name: some, steps: [{generate: {count: 1, fields: {id: i}}}]}
                  - {name: both, steps: [{join: {left: all, type: Left}}, {select: [ID, id]}, {write: {path: out}}]}
                edges: [{from: all, to: both, key: [ID]}, {from: some, to: both, key: [id]}]
                """));

        assertThat(cli.published("out")).containsExactlyInAnyOrder("{\"ID\":0,\"id\":0}", "{\"ID\":1,\"id\":null}");
    }

    @Test
    void anAggregateWithoutAKeyGathersAForwardEdge() throws IOException {
        succeed(cli.manifest("""
                vertices:
                  - {name: source, parallelism: 3, steps: [{generate: {count: 10, fields: {id: i}}}]}
                  - {name: total, steps: [{aggregate: {fields: {c: count()}}}, {write: {path: out}}]}
                edges: [{from: source, to: total, routing: Forward}]
                """));

        assertThat(cli.published("out")).containsExactly("{\"c\":10}");
    }

    @Test
    void theBenchmarksJoinIsRightOnASmallInput() throws IOException {
        var random = new Random(7);
        var orders = new StringBuilder("id,customer,cents\n");
        long[][] regions = new long[5][2];
        for (int id = 0; id < 2_000; id++) {
            int customer = random.nextInt(110);
            int cents = random.nextInt(1_000);
            orders.append("%d,c%d,%d\n".formatted(id, customer, cents));
            if (customer < 100) {
                regions[customer % 5][0]++;
                regions[customer % 5][1] += cents;
            }
        }
        cli.write("orders/a.csv", orders.toString());
        cli.write("customers/a.csv", "customer,region\n" + lines(100, n -> "c" + n + ",r" + n % 5));

        succeed(Cli.ROOT.resolve("e2e/bench/workloads/join.yaml").toString());

        assertThat(cli.published("out/join"))
                .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 5)
                        .mapToObj(r -> "{\"region\":\"r%d\",\"cents\":%d,\"orders\":%d}"
                                .formatted(r, regions[r][1], regions[r][0]))
                        .toList());
    }

    @Test
    void eachRoutingDeliversWhatItPromises() throws IOException {
        succeed(cli.manifest("""
                scaling: {mode: Fixed}
                vertices:
                  - {name: source, parallelism: 3, steps: [{generate: {count: 30, fields: {id: i}}}]}
                  - {name: same, steps: [{write: {path: forward, format: Text}}]}
                  - {name: all, parallelism: 2, steps: [{write: {path: broadcast, format: Text}}]}
                  - {name: some, parallelism: 4, steps: [{write: {path: rebalance, format: Text}}]}
                  - {name: sorted, parallelism: 1, steps: [{write: {path: sorted, format: Text}}]}
                edges:
                  - {from: source, to: same, routing: Forward}
                  - {from: source, to: all, routing: Broadcast}
                  - {from: source, to: some, when: r.id < 20}
                  - {from: some, to: sorted, sortBy: [id]}
                """));

        String thirty = lines(30, String::valueOf);
        List<String> twenty = lines(20, String::valueOf).lines().toList();
        assertThat(cli.published("forward")).isEqualTo(thirty.lines().toList());
        assertThat(cli.published("broadcast"))
                .containsExactlyInAnyOrderElementsOf(thirty.lines().toList());
        assertThat(cli.published("rebalance")).containsExactlyInAnyOrderElementsOf(twenty);
        assertThat(cli.published("sorted")).isEqualTo(twenty);
    }

    @Test
    void badRowsOfASplitFileGoAsideWithTheirLines() throws IOException {
        cli.write("in.csv", "id,note\n" + lines(500, n -> (n == 400 ? "oops" : n) + ",\"a\nb\""));

        succeed(cli.manifest("""
                scaling: {bytesPerTask: 1Ki}
                vertices:
                  - {name: source, steps: [{read: {path: in.csv, columns: {id: Int}}}, {write: {path: good.jsonl}}]}
                  - {name: rejects, steps: [{write: {path: bad.jsonl}}]}
                edges:
                  - {from: source, to: rejects, output: Errors}
                """));

        assertThat(cli.published("good.jsonl")).hasSize(499).doesNotHaveDuplicates();
        assertThat(cli.published("bad.jsonl"))
                .singleElement()
                .asString()
                .contains(
                        "\"step\":\"read\"", "in.csv, line 802: column id: 'oops' is not a number", "\"raw\":\"oops,");
    }

    @Test
    void aSecondRunFollowsIfExists() throws IOException {
        String spec = "vertices: [{name: a, steps: [{generate: {count: 1, fields: {id: '%d'}}},"
                + " {write: {path: out, format: Text, ifExists: %s}}]}]";
        succeed(cli.manifest(spec.formatted(1, "Fail")));

        assertThat(cli.call("run", cli.manifest(spec.formatted(2, "Fail"))).err())
                .contains("out already holds files");
        succeed(cli.manifest(spec.formatted(3, "Append")));
        assertThat(cli.published("out")).containsExactlyInAnyOrder("1", "3");
        succeed(cli.manifest(spec.formatted(4, "Replace")));
        assertThat(cli.published("out")).containsExactly("4");
    }

    private void succeed(String manifest) {
        Cli.Result result = cli.call("run", manifest);
        assertThat(result.exit()).as(result.err()).isZero();
    }

    private static String lines(int count, IntFunction<String> line) {
        return IntStream.range(0, count).mapToObj(line).collect(Collectors.joining("\n", "", "\n"));
    }
}
