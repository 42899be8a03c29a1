package dev.bellows.stream.state;

import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Keys and values in the order of the keys' unsigned bytes. */
interface Table extends AutoCloseable {
    byte @Nullable [] get(Bytes key);

    /** A null value deletes. Returns the value that was there. */
    byte @Nullable [] put(Bytes key, byte @Nullable [] value);

    /** Both ends are included. The table must not change until the cursor is closed. */
    Cursor range(Bytes from, @Nullable Bytes to);

    @Override
    void close();

    static long sizeOf(Bytes key, byte @Nullable [] value) {
        return value == null ? 0 : (long) key.get().length + value.length;
    }
}
