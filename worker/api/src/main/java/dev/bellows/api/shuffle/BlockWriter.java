package dev.bellows.api.shuffle;

import java.io.Closeable;
import java.io.IOException;

/** Takes one task's output on one edge, from one thread. Closing it before it has finished abandons the output. */
public interface BlockWriter extends Closeable {
    /** The longest block that a service must carry. */
    int MAX_BLOCK_BYTES = 64 << 20;

    /**
     * Copies one block, which a reader gets back whole. Partitions may come in any order. Blocks of some tens of
     * kilobytes are the cheapest.
     */
    void write(int partition, byte[] bytes, int offset, int length) throws IOException;

    /** Ends the output. It does not wait for any reader. */
    void finish() throws IOException;
}
