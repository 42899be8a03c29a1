package dev.bellows.cli.run;

import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Notes that some thread of a run has run out of heap, and then frees enough for the run to stop and clean up. */
public final class HeapWatch {
    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();
    private static final int RESERVE_BYTES = (int) Math.min(2 << 20, HEAP_BYTES / 32);
    private static final int RESERVES = 4;
    private static final byte[] FREED = {};
    private static final long RESERVE_INTERVAL_NANOS = Duration.ofSeconds(3).toNanos();
    private static final int DEEPEST_CAUSE = 20;

    /** A soft reference that goes unread for a second per free MiB is cleared too, as when a laptop sleeps. */
    private static final long LONGEST_POLL_GAP_NANOS = Duration.ofSeconds(10).toNanos();

    /** Made in advance, since there may be no room for it when it is needed. */
    public static final String MESSAGE = "ran out of memory with a heap of " + (HEAP_BYTES >> 20)
            + " MiB: raise -Xmx in BELLOWS_JAVA_OPTS, or lower --slots";

    /** Freed one at a time, because the thread that fills the heap may still be alive to take the first. */
    private final byte[][] reserves = new byte[RESERVES][RESERVE_BYTES];

    private volatile boolean exhausted;
    private @Nullable Reference<Object> clearedWhenFull;
    private long lastPollNanos;
    private volatile long exhaustedNanos;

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
            markExhausted();
        }
        return outOfMemory;
    }

    private void markExhausted() {
        if (!exhausted) {
            exhaustedNanos = System.nanoTime();
            exhausted = true;
            reserves[0] = FREED;
        }
    }

    /** Frees a further reserve every few seconds, and keeps the last for {@link #freeRoomToExit}. */
    void freeRoomToStop() {
        long due = (System.nanoTime() - exhaustedNanos) / RESERVE_INTERVAL_NANOS;
        for (int i = 1; i <= due && i < RESERVES - 1; i++) {
            reserves[i] = FREED;
        }
    }

    void freeRoomToExit() {
        for (int i = 0; i < RESERVES; i++) {
            reserves[i] = FREED;
        }
    }

    boolean isExhausted() {
        return exhausted;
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
            markExhausted();
        }
        lastPollNanos = now;
    }
}
