package dev.bellows.stream.state;

import dev.bellows.model.stream.StreamTopics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/**
 * The heap and the disk that one host's key groups share. RocksDB is not even loaded until the heap is full, since
 * opening it is most of what a rescale with small state would cost.
 */
public final class StateSpace implements KeyValueBytesStoreSupplier, AutoCloseable {
    public static final String STORE = "state";

    // A key group that moves reads its whole changelog, and Kafka compacts only closed segments: so close them early.
    private static final Map<String, String> CHANGELOG = Map.of(
            "segment.ms", Long.toString(Duration.ofMinutes(2).toMillis()),
            "segment.bytes", Integer.toString(32 << 20),
            "delete.retention.ms", Long.toString(Duration.ofHours(1).toMillis()),
            "max.message.bytes", Integer.toString(StreamTopics.MESSAGE_BYTES));

    private final Path folder;
    private final long heapLimit;
    private final AtomicLong heapBytes = new AtomicLong();
    private final AtomicLong dataBytes = new AtomicLong();
    private @Nullable Disk disk;

    public StateSpace(Path folder, long heapLimit) {
        this.folder = folder;
        this.heapLimit = heapLimit;
    }

    /** The topic that Kafka Streams makes for the state of the application of that name. */
    public static String changelog(String application) {
        return application + "-" + STORE + "-changelog";
    }

    /** The cache sends a key to the changelog once a commit, however often it changed. */
    public StoreBuilder<KeyValueStore<Bytes, byte[]>> builder() {
        return Stores.keyValueStoreBuilder(this, Serdes.Bytes(), Serdes.ByteArray())
                .withCachingEnabled()
                .withLoggingEnabled(new HashMap<>(CHANGELOG));
    }

    /** The size of all keys and values. */
    public long dataBytes() {
        return dataBytes.get();
    }

    @Override
    public KeyValueStore<Bytes, byte[]> get() {
        return new SpillingStore(this);
    }

    @Override
    public String name() {
        return STORE;
    }

    @Override
    public String metricsScope() {
        return "spilling";
    }

    void addHeapBytes(long bytes) {
        heapBytes.addAndGet(bytes);
    }

    void addDataBytes(long bytes) {
        dataBytes.addAndGet(bytes);
    }

    boolean isHeapFull() {
        return heapBytes.get() > heapLimit;
    }

    synchronized Table newDiskTable() {
        if (disk == null) {
            disk = new Disk(folder);
        }
        return disk.newTable();
    }

    /** Only once every store is closed. */
    @Override
    public synchronized void close() {
        if (disk != null) {
            disk.close();
        }
    }
}
