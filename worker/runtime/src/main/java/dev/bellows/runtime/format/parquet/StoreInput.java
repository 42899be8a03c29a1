package dev.bellows.runtime.format.parquet;

import dev.bellows.api.internal.BulkInputStream;
import dev.bellows.runtime.files.FileStore;
import dev.bellows.runtime.files.StoredFile;
import dev.bellows.runtime.files.UnusableFileException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** A stored file as the library reads it. A seek opens the file anew, as an object store needs. */
final class StoreInput implements InputFile {
    private final FileStore store;
    private final StoredFile file;
    private @Nullable IOException storeFault;

    StoreInput(FileStore store, StoredFile file) {
        this.store = store;
        this.file = file;
    }

    /** The store's fault if it had one, since the library's exceptions do not tell that from a fault in the content. */
    IOException explained(Exception thrown) {
        return storeFault != null
                ? storeFault
                : new UnusableFileException(this + " cannot be read as Parquet: " + thrown.getMessage(), thrown);
    }

    @Override
    public long getLength() {
        return file.size();
    }

    @Override
    public SeekableInputStream newStream() {
        var cursor = new Cursor();
        return new DelegatingSeekableInputStream(cursor) {
            @Override
            public long getPos() {
                return cursor.position;
            }

            @Override
            public void seek(long position) throws IOException {
                if (position != cursor.position) {
                    cursor.close();
                    cursor.position = position;
                }
            }
        };
    }

    @Override
    public String toString() {
        return file.path();
    }

    private final class Cursor extends BulkInputStream {
        private @Nullable InputStream open;
        private long position;

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            try {
                if (open == null) {
                    open = new BufferedInputStream(store.open(file, Math.min(position, file.size())));
                }
                int count = open.read(bytes, offset, length);
                position += Math.max(count, 0);
                return count;
            } catch (IOException e) {
                storeFault = e;
                throw e;
            }
        }

        @Override
        public void close() throws IOException {
            if (open != null) {
                open.close();
                open = null;
            }
        }
    }
}
