package dev.bellows.runtime.format;

import dev.bellows.runtime.row.Row;
import java.io.Closeable;
import java.io.IOException;

/** Writes one file. Closing it closes the stream, and abandons a file that is not finished. */
interface RecordWriter extends Closeable {
    /**
     * Adds a record.
     *
     * @return false, having written nothing, if the record needs a new file because this one's columns are fixed
     */
    boolean write(Row row) throws IOException;

    /** For a format that writes nothing before it has every record. */
    default void finish() throws IOException {}
}
