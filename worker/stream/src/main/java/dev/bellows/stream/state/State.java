package dev.bellows.stream.state;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** One key group's state. Keys are made by {@link StateKey}. */
public final class State {
    private static final byte VERSION = 1;

    /** No other key is this short. */
    private static final Bytes VERSION_KEY = Bytes.wrap(new byte[] {0});

    private final KeyValueStore<Bytes, byte[]> store;
    private boolean hasVersion;

    /** Refuses state that a newer release wrote. */
    public State(KeyValueStore<Bytes, byte[]> store) {
        this.store = store;
        byte[] version = store.get(VERSION_KEY);
        hasVersion = version != null;
        if (version != null && version[0] > VERSION) {
            throw new IllegalArgumentException(
                    "the vertex's state has format version %d, and this release reads up to %d"
                            .formatted(version[0], VERSION));
        }
    }

    /** A stored key and its value. */
    public static final class Entry {
        private final StateKey key;
        private final byte[] value;

        private Entry(StateKey key, byte[] value) {
            this.key = key;
            this.value = value;
        }

        public StateKey key() {
            return key;
        }

        public byte[] value() {
            return value;
        }
    }

    public byte @Nullable [] get(StateKey key) {
        return store.get(key.bytes());
    }

    public void put(StateKey key, byte[] value) {
        if (!hasVersion) {
            store.put(VERSION_KEY, new byte[] {VERSION});
            hasVersion = true;
        }
        store.put(key.bytes(), value);
    }

    public void delete(StateKey key) {
        store.put(key.bytes(), null);
    }

    public long getLong(StateKey key, long absent) {
        byte[] value = get(key);
        return value == null ? absent : ByteBuffer.wrap(value).getLong();
    }

    public void putLong(StateKey key, long value) {
        put(key, ByteBuffer.allocate(Long.BYTES).putLong(value).array());
    }

    /** A copy of the first entries from one key to another, both included, so that the caller may change the state. */
    public List<Entry> scan(StateKey from, StateKey to, int limit) {
        var entries = new ArrayList<Entry>();
        if (from.bytes().compareTo(to.bytes()) > 0) {
            return entries;
        }
        try (KeyValueIterator<Bytes, byte[]> range = store.range(from.bytes(), to.bytes())) {
            while (entries.size() < limit && range.hasNext()) {
                var entry = range.next();
                entries.add(new Entry(new StateKey(entry.key), entry.value));
            }
        }
        return entries;
    }
}
