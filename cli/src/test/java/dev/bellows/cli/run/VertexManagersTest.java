package dev.bellows.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.bellows.cli.Cli;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The managers with real workers: however they cut the work, the answer is the same. */
class VertexManagersTest {
    private static final int ORDERS = 60_000;

    @TempDir
    Path folder;

    @Test
    void fairAndShuffleAgreeOnAJoinInWhichOneKeyHoldsHalfOfTheBytes() throws IOException {
        Cli cli = Cli.in(folder);
        // The hot key comes first, so that it sits in half of the producers and an early sample sees nothing else.
        cli.write("orders.csv", lines("customer,id", ORDERS, id -> (id < ORDERS / 2 ? 0 : id % 999 + 1) + "," + id));
        cli.write("customers.csv", lines("customer,name", 1_000, customer -> customer + ",n" + customer));
        String spec = """
                vertices:
                  - {name: orders, steps: [read: {path: orders.csv}]}
                  - {name: customers, steps: [read: {path: customers.csv}]}
                  - name: matched
                    parallelism: 50
                    scaling: {manager: MANAGER, bytesPerTask: 64Ki}
                    steps: [join: {left: orders}, write: {path: MANAGER, format: JsonLines}]
                edges: [{from: orders, to: matched, key: [customer]}, {from: customers, to: matched, key: [customer]}]
                """;

        JsonNode fair = lastVertex(cli, spec.replace("MANAGER", "fair"));
        JsonNode shuffle = lastVertex(cli, spec.replace("MANAGER", "shuffle"));

        assertThat(sorted(cli.published("fair"))).hasSize(ORDERS).isEqualTo(sorted(cli.published("shuffle")));
        assertThat(fair.at("/decisions/0/reason").asText()).isEqualTo("HotPartitionSplit");
        assertThat(fair.at("/totals/largestInput").asLong()).isBetween(1L, 128L << 10);
        assertThat(shuffle.at("/totals/largestInput").asLong()).isGreaterThan(128L << 10);
    }

    @Test
    void cartesianPairsEveryRecordOnce() throws IOException {
        Cli cli = Cli.in(folder);

        JsonNode pairs = lastVertex(cli, """
                vertices:
                  - {name: rows, parallelism: 3, steps: [generate: {count: 30, fields: {row: i}}]}
                  - {name: columns, parallelism: 2, steps: [generate: {count: 20, fields: {column: i}}]}
                  - name: pairs
                    scaling: {min: 6}
                    steps: [join: {left: rows}, write: {path: out, format: JsonLines}]
                edges: [{from: rows, to: pairs, routing: Cartesian}, {from: columns, to: pairs, routing: Cartesian}]
                """);

        assertThat(pairs.at("/parallelism").asInt()).isEqualTo(6);
        assertThat(cli.published("out")).hasSize(600).doesNotHaveDuplicates();
    }

    @Test
    void aSourceWithNoTasksStillGivesItsConsumerAnAnswer() throws IOException {
        Cli cli = Cli.in(folder);

        lastVertex(cli, """
                vertices:
                  - {name: none, steps: [generate: {count: 0, fields: {value: i}}, write: {path: copy, format: JsonLines}]}
                  - {name: total, steps: [aggregate: {fields: {rows: count()}}, write: {path: out, format: JsonLines}]}
                edges: [{from: none, to: total}]
                """);

        assertThat(cli.published("copy")).isEmpty();
        assertThat(cli.published("out")).containsExactly("{\"rows\":0}");
    }

    private static JsonNode lastVertex(Cli cli, String spec) throws IOException {
        Cli.Result result = cli.call("run", cli.manifest(spec), "--slots", "2", "-o", "json");
        assertThat(result.exit()).as(result.err()).isZero();
        JsonNode vertices = new ObjectMapper().readTree(result.out()).at("/status/vertices");
        return vertices.get(vertices.size() - 1);
    }

    private static String lines(String header, int count, IntFunction<String> line) {
        return IntStream.range(0, count).mapToObj(line).collect(Collectors.joining("\n", header + "\n", "\n"));
    }

    private static List<String> sorted(List<String> lines) {
        return lines.stream().sorted().toList();
    }
}
