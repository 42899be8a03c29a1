package dev.bellows.stream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.bellows.model.kafka.KafkaEnvironment;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * The peer of {@link ThroughputBenchmark}, with the same guarantee, commit interval and kind of store: cached, logged and
 * on the heap. It uses a processor, because the DSL's count would leave out the updates that its cache absorbs.
 */
final class BareCount {
    private static final String STORE = "counts";
    private static final ObjectMapper JSON = new ObjectMapper();

    private BareCount() {}

    /** Takes the input topic, the output topic and a folder, and runs until its standard input closes. */
    public static void main(String[] arguments) throws IOException {
        var builder = new StreamsBuilder();
        builder.addStateStore(
                Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(STORE), Serdes.String(), Serdes.Long())
                        .withCachingEnabled());
        builder.stream(arguments[0], Consumed.with(Serdes.ByteArray(), Serdes.ByteArray()))
                .mapValues(BareCount::parse)
                .filter((key, event) -> event.get("amount").asLong() >= 20)
                .map((key, event) -> KeyValue.pair(event.get("user").asText(), new byte[0]))
                .repartition(Repartitioned.with(Serdes.String(), Serdes.ByteArray()))
                .process(Count::new, STORE)
                .to(arguments[1], Produced.with(Serdes.ByteArray(), Serdes.String()));
        KafkaEnvironment kafka = KafkaEnvironment.fromVariables(System.getenv()).orElseThrow();
        Map<String, Object> settings = kafka.connection().clientSettings();
        settings.put(StreamsConfig.APPLICATION_ID_CONFIG, kafka.names().group("bare"));
        settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, Tuning.COMMIT_MILLIS);
        settings.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, 2);
        settings.put(StreamsConfig.STATE_DIR_CONFIG, arguments[2]);
        try (var streams = new KafkaStreams(builder.build(), new StreamsConfig(settings))) {
            streams.start();
            System.in.transferTo(OutputStream.nullOutputStream());
        }
    }

    private static JsonNode parse(byte[] value) {
        try {
            return JSON.readTree(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static final class Count extends ContextualProcessor<String, byte[], byte[], String> {
        private KeyValueStore<String, Long> counts;

        @Override
        public void init(ProcessorContext<byte[], String> context) {
            super.init(context);
            counts = context.getStateStore(STORE);
        }

        @Override
        public void process(Record<String, byte[]> record) {
            long total = Objects.requireNonNullElse(counts.get(record.key()), 0L) + 1;
            counts.put(record.key(), total);
            context()
                    .forward(new Record<>(
                            null, "{\"user\":\"" + record.key() + "\",\"total\":" + total + "}", record.timestamp()));
        }
    }
}
