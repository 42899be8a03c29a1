package dev.bellows.stream;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Utils;

/**
 * A filter and a running count, as a graph and as {@link BareCount}. They take turns, each in a JVM of its own with two
 * stream threads. The arguments are the number of records and the number of runs.
 */
final class ThroughputBenchmark {
    static final int PARTITIONS = 24;

    private static final int KEYS = 100_000;

    /** The share of the output that is left out of the timing, for the JVM to warm up. */
    private static final double WARM_UP = 0.4;

    private static final String SPEC = """
            vertices:
              - name: keep
                steps: [read: {topic: $in, format: JsonLines}, filter: r.amount >= 20]
              - name: count
                steps:
                  - aggregate: {fields: {total: count()}}
                  - write: {topic: $out, format: JsonLines}
            edges: [{from: keep, to: count, key: [user]}]
            """;

    private record Result(double recordsPerSecond, double processorMicrosPerRecord) {}

    private ThroughputBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path scratch = Files.createTempDirectory("bellows-bench-");
        int records = Integer.parseInt(arguments[0]);
        System.out.println("| Program | Records a second | Processor time a record, µs |\n| --- | --- | --- |");
        try {
            var ratios = new ArrayList<Double>();
            for (int run = Integer.parseInt(arguments[1]); run > 0; run--) {
                ratios.add(report("Bellows", measure(scratch, records, false))
                        / report("Kafka Streams", measure(scratch, records, true)));
            }
            Collections.sort(ratios);
            System.out.printf("%nMedian ratio: %.2f. Every count was right.%n", ratios.get(ratios.size() / 2));
        } catch (Exception | AssertionError e) {
            e.printStackTrace();
            System.exit(1);
        } finally {
            Utils.delete(scratch.toFile());
        }
        System.exit(0);
    }

    private static double report(String program, Result result) {
        System.out.printf(
                "| %s | %.0f | %.1f |%n", program, result.recordsPerSecond(), result.processorMicrosPerRecord());
        return result.recordsPerSecond();
    }

    private static Result measure(Path scratch, int records, boolean bare) throws Exception {
        try (var graph = new OnKafka(scratch, SPEC)) {
            graph.createTopic("in", PARTITIONS);
            graph.createTopic("out", 1);
            int[] expected = new int[KEYS];
            var random = new Random(1);
            graph.write("in", IntStream.range(0, records).mapToObj(index -> {
                int user = random.nextInt(KEYS);
                int amount = random.nextInt(100);
                expected[user] += amount >= 20 ? 1 : 0;
                return "{\"user\":\"u" + user + "\",\"amount\":" + amount + ",\"id\":" + index + "}";
            }));
            HostProcess process = bare
                    ? new HostProcess(
                            graph,
                            List.of(),
                            BareCount.class,
                            List.of(graph.topic("in"), graph.topic("out"), scratch.toString()))
                    : HostProcess.start(graph, List.of(), "keep", "count");
            return drain(graph.read("out"), process, expected, records);
        }
    }

    private static Result drain(OnKafka.Reader out, HostProcess process, int[] expected, int records) {
        long outputs = IntStream.of(expected).sum();
        var reading = new Reading(out);
        reading.until((long) (outputs * WARM_UP));
        long seenBefore = reading.seen;
        long began = System.nanoTime();
        reading.until(outputs);
        double seconds = (System.nanoTime() - began) / 1e9;
        assertThat(reading.totals).isEqualTo(expected);
        double timedRecords = (double) records * (outputs - seenBefore) / outputs;
        return new Result(timedRecords / seconds, process.processorTime().toNanos() / 1e3 / records);
    }

    private static final class Reading {
        final OnKafka.Reader out;
        final int[] totals = new int[KEYS];
        long seen;

        Reading(OnKafka.Reader out) {
            this.out = out;
        }

        /** Lines look like {@code {"user":"u7","total":3}}. */
        void until(long outputs) {
            while (seen < outputs) {
                for (String line : out.atLeast(1)) {
                    int user = Integer.parseInt(line, line.indexOf(":\"u") + 3, line.indexOf("\","), 10);
                    if (Integer.parseInt(line, line.lastIndexOf(':') + 1, line.length() - 1, 10) != ++totals[user]) {
                        throw new AssertionError("a count skipped or repeated: " + line);
                    }
                    seen++;
                }
                out.forget();
            }
        }
    }
}
