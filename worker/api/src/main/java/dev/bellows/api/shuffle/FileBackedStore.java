package dev.bellows.api.shuffle;

import java.io.IOException;
import java.io.InputStream;

/**
 * A store on anything that keeps whole files and reads ranges of them. It lays a task's blocks out by partition behind
 * an index, so any range of partitions costs two reads: one of the index, and one of the data unless there is none.
 */
public abstract class FileBackedStore implements ShuffleStore {
    private final ShuffleContext context;

    protected FileBackedStore(ShuffleContext context) {
        this.context = context;
    }

    /** Stores a file, which must not be visible before it is whole. */
    protected abstract void putFile(String name, Content content) throws IOException;

    /** Opens a file at {@code offset}. The caller reads at most {@code length} bytes, which is above zero. */
    protected abstract InputStream openRange(String name, long offset, long length) throws IOException;

    @Override
    public final BlockWriter create(String name, int partitions) {
        return new IndexedFileWriter(this, StoreNames.check(name), partitions, context);
    }

    @Override
    public final BlockReader read(String name, int start, int end) throws IOException {
        return IndexedFileReader.open(this, StoreNames.check(name), start, end);
    }

    /** A finished file. It can be read more than once, as an upload in parts or a retry needs. */
    public interface Content {
        long size();

        InputStream open(long offset, long length);
    }
}
