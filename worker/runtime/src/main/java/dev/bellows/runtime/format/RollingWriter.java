package dev.bellows.runtime.format;

import dev.bellows.runtime.row.Row;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Writes records to a file, and goes on in a new one when a record does not fit its columns. */
public final class RollingWriter implements Closeable {
    private final RecordWriters writers;
    private final Target files;
    private @Nullable RecordWriter writer;

    /** Where the next file goes. It is not asked until there is a record to write. */
    @FunctionalInterface
    public interface Target {
        OutputStream create() throws IOException;
    }

    public RollingWriter(RecordWriters writers, Target files) {
        this.writers = writers;
        this.files = files;
    }

    public void write(Row row) throws IOException {
        if (writer == null || !writer.write(row)) {
            finish();
            writer = writers.open(files.create(), row);
            if (!writer.write(row)) {
                throw new IllegalStateException("a file refused the record that it was opened for");
            }
        }
    }

    /** Completes the current file. */
    public void finish() throws IOException {
        if (writer != null) {
            writer.finish();
            close();
        }
    }

    @Override
    public void close() throws IOException {
        RecordWriter open = writer;
        writer = null;
        if (open != null) {
            open.close();
        }
    }
}
