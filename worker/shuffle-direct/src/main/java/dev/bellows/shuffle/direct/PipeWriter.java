package dev.bellows.shuffle.direct;

import dev.bellows.api.shuffle.BlockWriter;
import java.io.IOException;
import java.util.Map;

/** One producer's outboxes on one pipe, by consumer. */
final class PipeWriter implements BlockWriter {
    private final Map<Integer, Outbox> outboxes;

    PipeWriter(Map<Integer, Outbox> outboxes) {
        this.outboxes = outboxes;
    }

    @Override
    public void write(int partition, byte[] bytes, int offset, int length) throws IOException {
        Outbox outbox = outboxes.get(partition);
        if (outbox == null) {
            throw new IndexOutOfBoundsException("task " + partition + " is not a consumer of this pipe");
        }
        if (length > MAX_BLOCK_BYTES) {
            throw new IllegalArgumentException("a block of " + length + " bytes is over " + MAX_BLOCK_BYTES);
        }
        outbox.write(bytes, offset, length);
    }

    @Override
    public void finish() throws IOException {
        for (Outbox outbox : outboxes.values()) {
            outbox.finish();
        }
    }

    @Override
    public void close() throws IOException {
        for (Outbox outbox : outboxes.values()) {
            outbox.close();
        }
    }
}
