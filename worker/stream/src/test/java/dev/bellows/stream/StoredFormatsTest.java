package dev.bellows.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bellows.model.stream.StreamSample;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.Schema;
import dev.bellows.stream.edge.EdgeCodec;
import dev.bellows.stream.edge.EdgeMessage;
import dev.bellows.stream.time.Watermark;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The samples were written by the first release of each format. They never change. */
class StoredFormatsTest {
    private static final HexFormat HEX = HexFormat.of();

    private static final String STATEFUL = """
            vertices:
              - {name: table, steps: [read: {path: a.csv}]}
              - {name: left, steps: [read: {topic: left, format: JsonLines}]}
              - {name: right, steps: [read: {topic: right, format: JsonLines}]}
              - name: all
                maxParallelism: 1
                steps:
                  - {name: lookup, inputs: [left, table], join: {left: left}}
                  - {name: pair, inputs: [lookup, right], join: {left: lookup, within: 10s}}
                  - {name: running, aggregate: {fields: {pairs: count(), who: max(r.name)}}}
                  - {name: window, aggregate: {fields: {most: max(r.pairs), who: max(r.who), updates: count()}, window: {size: 1m}}}
                  - select: [k, who, most, updates]
                  - write: {topic: out, format: Csv}
            edges:
              - {from: table, to: all, key: [k]}
              - {from: left, to: all, key: [k]}
              - {from: right, to: all, key: [k]}
            """;

    @TempDir
    Path scratch;

    private static List<String> sample(String name) throws IOException {
        try (InputStream in = StoredFormatsTest.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
        }
    }

    private static final List<EdgeMessage> MESSAGES = List.of(
            new EdgeMessage.Data(3, -5, new Row(Schema.of("word", "total"), new Object[] {"é", 7L})),
            new EdgeMessage.Watermarks(
                    24, List.of("", "at"), Map.of(3, List.of(new Watermark(1, 2, 3), Watermark.UNKNOWN))),
            new EdgeMessage.End());

    @Test
    void edgeRecords() throws IOException {
        assertThat(sample("edge-v1.hex").stream().map(HEX::parseHex).map(new EdgeCodec()::decode))
                .isEqualTo(MESSAGES);
    }

    @Test
    void anEdgeRecordThatIsNewerOrCutShortIsRefused() {
        var codec = new EdgeCodec();
        assertThatThrownBy(() -> codec.decode(new byte[] {2, 'e'})).hasMessageContaining("format version 2");
        for (EdgeMessage message : MESSAGES) {
            byte[] whole = codec.encode(message);
            for (int length = 0; length < whole.length; length++) {
                byte[] part = Arrays.copyOf(whole, length);
                assertThatThrownBy(() -> codec.decode(part)).isInstanceOf(IllegalArgumentException.class);
            }
        }
    }

    /** The sample holds the table's row for ann, a left record at 1 s, a right one at 2 s, and the totals of that pair. */
    @Test
    void stateOfEveryKindOfStep() throws IOException {
        try (var pipeline = new Pipeline(scratch, Map.of("left", 1, "right", 1), STATEFUL)) {
            for (String line : sample("state-v1.hex")) {
                String[] entry = line.split(" ", -1);
                pipeline.store("all", 0).put(Bytes.wrap(HEX.parseHex(entry[0])), HEX.parseHex(entry[1]));
            }
            pipeline.restartAll();
            pipeline.write("left", 0, 3, "{\"k\":1}");
            pipeline.write("left", 0, 100, "{\"k\":2}");
            pipeline.run(10);

            assertThat(pipeline.output("out")).containsExactly("1,ann,2,2");
        }
    }

    @Test
    void newerStateIsRefused() {
        try (var pipeline = new Pipeline(scratch, Map.of("left", 1, "right", 1), STATEFUL)) {
            pipeline.store("all", 0).put(Bytes.wrap(new byte[] {0}), new byte[] {2});

            assertThatThrownBy(pipeline::restartAll).hasMessageContaining("state has format version 2");
        }
    }

    @Test
    void notesInJson() throws IOException {
        assertThat(PaceLog.JSON.read(sample("pace-v1.json").get(0))).isEqualTo(new Pace.Change("generate", 2.5, 1_000));
        assertThat(Publication.JSON.read(sample("progress-v1.json").get(0)))
                .isEqualTo(new Publication.Progress("run/0", 20_000, false));
        var counts = new StreamSample.Counts(10, 9, Map.of("a", 10L), Map.of("b", 9L), 1, 2);
        assertThat(StreamSample.fromJson(sample("sample-v1.json").get(0)))
                .isEqualTo(new StreamSample(
                        "one", StreamSample.State.RUNNING, null, 12, Duration.ofMillis(1_500), 300, 4, counts, null));
    }
}
