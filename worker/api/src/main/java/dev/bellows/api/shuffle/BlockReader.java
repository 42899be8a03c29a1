package dev.bellows.api.shuffle;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Gives blocks back to one thread. */
public interface BlockReader extends Closeable {
    /** Waits for the next block, which then belongs to the caller. Returns null after the last one. */
    byte @Nullable [] next() throws IOException;
}
