package dev.bellows.stream.state;

import java.util.NoSuchElementException;
import java.util.function.Supplier;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.jspecify.annotations.Nullable;

/** The iterator that Kafka Streams wants, over a function that gives null at the end. */
final class Cursor implements KeyValueIterator<Bytes, byte[]> {
    private final Supplier<@Nullable KeyValue<Bytes, byte[]>> entries;
    private final Runnable release;
    private @Nullable KeyValue<Bytes, byte[]> head;

    Cursor(Supplier<@Nullable KeyValue<Bytes, byte[]>> entries, Runnable release) {
        this.entries = entries;
        this.release = release;
        this.head = entries.get();
    }

    @Override
    public boolean hasNext() {
        return head != null;
    }

    @Override
    public KeyValue<Bytes, byte[]> next() {
        KeyValue<Bytes, byte[]> entry = peek();
        head = entries.get();
        return entry;
    }

    @Override
    public Bytes peekNextKey() {
        return peek().key;
    }

    private KeyValue<Bytes, byte[]> peek() {
        if (head == null) {
            throw new NoSuchElementException();
        }
        return head;
    }

    @Override
    public void close() {
        release.run();
    }
}
