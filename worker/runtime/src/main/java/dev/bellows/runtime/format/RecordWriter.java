package dev.bellows.runtime.format;

import dev.bellows.runtime.row.Row;
import java.io.Closeable;
import java.io.IOException;

/** Writes one file. Closing it completes the file and closes the stream. */
interface RecordWriter extends Closeable {
    /**
     * Adds a record.
     *
     * @return false, having written nothing, if the record needs a new file because this one's columns are fixed
     */
    boolean write(Row row) throws IOException;
}
