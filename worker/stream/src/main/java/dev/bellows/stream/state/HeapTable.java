package dev.bellows.stream.state;

import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;

/** A table that counts what it holds against the heap that its {@link StateSpace} allows. */
final class HeapTable implements Table {
    /** A tree node, a key's wrapper and two array headers. */
    private static final int ENTRY_OVERHEAD = 104;

    private final NavigableMap<Bytes, byte[]> entries = new TreeMap<>();
    private final StateSpace space;
    private long heapBytes;

    HeapTable(StateSpace space) {
        this.space = space;
    }

    @Override
    public byte @Nullable [] get(Bytes key) {
        return entries.get(key);
    }

    @Override
    public byte @Nullable [] put(Bytes key, byte @Nullable [] value) {
        int before = entries.size();
        byte[] old = value == null ? entries.remove(key) : entries.put(key, value);
        long change = Table.sizeOf(key, value) - Table.sizeOf(key, old);
        claim(change + (long) ENTRY_OVERHEAD * (entries.size() - before));
        return old;
    }

    @Override
    public Cursor range(Bytes from, @Nullable Bytes to) {
        var part = to == null ? entries.tailMap(from, true) : entries.subMap(from, true, to, true);
        Iterator<Map.Entry<Bytes, byte[]>> rest = part.entrySet().iterator();
        return new Cursor(() -> rest.hasNext() ? pair(rest.next()) : null, () -> {});
    }

    private static KeyValue<Bytes, byte[]> pair(Map.Entry<Bytes, byte[]> entry) {
        return KeyValue.pair(entry.getKey(), entry.getValue());
    }

    private void claim(long bytes) {
        heapBytes += bytes;
        space.addHeapBytes(bytes);
    }

    @Override
    public void close() {
        entries.clear();
        claim(-heapBytes);
    }
}
