package dev.bellows.cli.run;

import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Notes that some thread of a run has run out of heap, and then frees enough for the run to stop and clean up. */
public final class HeapWatch {
    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();
    private static final int RESERVE_BYTES = (int) Math.min(4 << 20, HEAP_BYTES / 16);
    private static final int DEEPEST_CAUSE = 20;

    /** A soft reference that goes unread for a second per free MiB is cleared too, as when a laptop sleeps. */
    private static final long LONGEST_POLL_GAP_NANOS = Duration.ofSeconds(10).toNanos();

    /** Made in advance, since there may be no room for it when it is needed. */
    public static final String MESSAGE = "ran out of memory with a heap of " + (HEAP_BYTES >> 20)
            + " MiB: raise -Xmx in BELLOWS_JAVA_OPTS, or lower --slots";

    private volatile byte @Nullable [] reserve = new byte[RESERVE_BYTES];

    @SuppressWarnings("UnusedVariable") // It only takes up room.
    private byte @Nullable [] reserveForExit = new byte[RESERVE_BYTES / 2];

    private @Nullable Reference<Object> clearedWhenFull;
    private long lastPollNanos;

    /**
     * The JVM throws one and the same error when it has no room for another. If closing a resource meets it too,
     * try-with-resources throws "Self-suppression not permitted" with that error as the cause.
     */
    public static boolean isOutOfMemory(Throwable thrown) {
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++, cause = cause.getCause()) {
            if (cause instanceof OutOfMemoryError) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether it came of running out of memory. Any thread may call this, and it allocates nothing. */
    boolean note(Throwable thrown) {
        boolean outOfMemory = isOutOfMemory(thrown);
        if (outOfMemory) {
            reserve = null;
        }
        return outOfMemory;
    }

    /** A task that would not stop may have taken the first reserve too. */
    void freeRoomToExit() {
        reserveForExit = null;
    }

    boolean isExhausted() {
        return reserve == null;
    }

    /**
     * Finds an error that a library swallowed, as Kafka's threads do before they die. The JVM clears every soft
     * reference before it throws one. For one thread to call, several times a second.
     */
    void poll() {
        long now = System.nanoTime();
        if (clearedWhenFull == null || now - lastPollNanos > LONGEST_POLL_GAP_NANOS) {
            clearedWhenFull = new SoftReference<>(new Object());
        } else if (clearedWhenFull.get() == null) {
            reserve = null;
        }
        lastPollNanos = now;
    }
}
