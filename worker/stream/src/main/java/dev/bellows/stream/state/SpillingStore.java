package dev.bellows.stream.state;

import java.util.List;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * One key group's store. It moves to disk, whole and for good, when it grows while the heap is full. It does not
 * outlive its task: a pod has no lasting disk, and after a crash exactly-once would have to wipe it anyway.
 */
final class SpillingStore implements KeyValueStore<Bytes, byte[]> {
    private static final Bytes FIRST_KEY = Bytes.wrap(new byte[0]);

    private final StateSpace space;
    private final Position position = Position.emptyPosition();
    private Table table;
    private long dataBytes;
    private long entryCount;
    private volatile boolean open;

    SpillingStore(StateSpace space) {
        this.space = space;
        this.table = new HeapTable(space);
    }

    @Override
    public void init(StateStoreContext context, StateStore root) {
        context.register(root, (key, value) -> put(Bytes.wrap(key), value));
        open = true;
    }

    @Override
    public synchronized byte @Nullable [] get(Bytes key) {
        return table.get(key);
    }

    @Override
    public synchronized void put(Bytes key, byte @Nullable [] value) {
        byte[] old = table.put(key, value);
        long growth = Table.sizeOf(key, value) - Table.sizeOf(key, old);
        entryCount += (value == null ? 0 : 1) - (old == null ? 0 : 1);
        dataBytes += growth;
        space.addDataBytes(growth);
        if (growth > 0 && table instanceof HeapTable && space.isHeapFull()) {
            spill();
        }
    }

    private void spill() {
        Table onDisk = space.newDiskTable();
        try (Cursor entries = table.range(FIRST_KEY, null)) {
            entries.forEachRemaining(entry -> onDisk.put(entry.key, entry.value));
        }
        table.close();
        table = onDisk;
    }

    @Override
    public synchronized byte @Nullable [] putIfAbsent(Bytes key, byte[] value) {
        byte[] old = get(key);
        if (old == null) {
            put(key, value);
        }
        return old;
    }

    @Override
    public void putAll(List<KeyValue<Bytes, byte[]>> entries) {
        entries.forEach(entry -> put(entry.key, entry.value));
    }

    @Override
    public synchronized byte @Nullable [] delete(Bytes key) {
        byte[] old = get(key);
        put(key, null);
        return old;
    }

    @Override
    public synchronized KeyValueIterator<Bytes, byte[]> range(@Nullable Bytes from, @Nullable Bytes to) {
        return table.range(from == null ? FIRST_KEY : from, to);
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> all() {
        return range(null, null);
    }

    @Override
    public synchronized long approximateNumEntries() {
        return entryCount;
    }

    @Override
    public String name() {
        return StateSpace.STORE;
    }

    @Override
    public boolean persistent() {
        return false;
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public Position getPosition() {
        return position;
    }

    /** Leaves it empty and usable, because Kafka Streams starts a task again with the same store after an abort. */
    @Override
    public synchronized void close() {
        open = false;
        table.close();
        table = new HeapTable(space);
        space.addDataBytes(-dataBytes);
        dataBytes = 0;
        entryCount = 0;
    }
}
