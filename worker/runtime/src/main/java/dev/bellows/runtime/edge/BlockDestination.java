package dev.bellows.runtime.edge;

import java.io.Closeable;
import java.io.IOException;

/** Where one output's blocks go. Closing it before it has finished abandons what was written. */
interface BlockDestination extends Closeable {
    void write(int partition, byte[] block, int length) throws IOException;

    /** {@code lastBlock} is for consumers that read no commit. */
    void finish(byte[] lastBlock) throws IOException;
}
