package dev.bellows.crd.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bellows.model.graph.Graph;
import dev.bellows.model.plan.VertexPlan;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnPruningTest {
    private static String neededOf(Graph graph, String producer) {
        List<String> fields = VertexPlan.of(graph, producer).outputs().get(0).neededFields();
        return fields == null ? "all" : String.join(" ", fields);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a b k | steps: [{filter: has(r.b)}, {select: [a]}, {write: {path: out}}]
            b c k | steps: [{set: {a: 'r["b"]', unused: r.c}}, {select: [a]}]
            a k t | steps: [{aggregate: {fields: {s: sum(r.a)}, window: {size: 1m, timeField: t}}}]
            a b k | steps: [{explode: {field: e, from: 'r.a.map(x, x + r.b)'}}, {select: [e]}]
            all   | steps: [{filter: size(r) > 1}, {select: [a]}]
            all   | steps: [{filter: 'r[r.name] == 1'}, {select: [a]}]
            all   | steps: [{write: {path: out}}, {select: [a]}]
            all   | steps: [{sql: SELECT a FROM input}]
            all   | steps: [{exec: {command: [cat]}}, {select: [a]}]
            all   | steps: [{select: [a]}], onError: Skip
            all   | steps: [{select: [a]}], mode: Stream
            """)
    void anEdgeCarriesWhatItsConsumerCanUse(String needed, String consumer) {
        Graph graph = Specs.graph("""
                vertices: [{name: a, steps: [{read: {path: in}}]}, {name: b, %s}]
                edges: [{from: a, to: b, key: [k]}]
                """.formatted(consumer));

        assertThat(neededOf(graph, "a")).isEqualTo(needed);
    }

    @Test
    void needsReachBackThroughAJoinAndItsEdges() {
        Graph graph = Specs.graph("""
                vertices:
                  - {name: orders, steps: [{read: {path: orders}}]}
                  - {name: customers, steps: [{read: {path: customers}}]}
                  - {name: matched, steps: [{join: {rightPrefix: c_}}]}
                  - {name: totals, steps: [{aggregate: {fields: {cents: sum(r.cents)}}}]}
                edges:
                  - {from: orders, to: matched, key: [customer]}
                  - {from: customers, to: matched, key: [id]}
                  - {from: matched, to: totals, key: [c_region], when: r.c_active}
                """);

        assertThat(neededOf(graph, "orders")).isEqualTo("c_active c_region cents customer");
        assertThat(neededOf(graph, "customers")).isEqualTo("active id region");
    }
}
