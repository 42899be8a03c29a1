package dev.bellows.runtime.codec;

/** The hash that places a key. Stream state is laid out by it, so it can change only with the key's format version. */
public final class KeyHash {
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private KeyHash() {}

    public static long of(byte[] bytes, int offset, int length) {
        long hash = length;
        int end = offset + length;
        for (int start = offset; start < end; start += Long.BYTES) {
            long word = 0;
            for (int i = Math.min(end, start + Long.BYTES) - 1; i >= start; i--) {
                word = word << Byte.SIZE | (bytes[i] & 0xFF);
            }
            hash = mix(hash + word);
        }
        return hash;
    }

    /** Spreads each bit over all the others, with SplitMix64's constants. */
    public static long mix(long value) {
        long mixed = value + GOLDEN_RATIO;
        mixed = (mixed ^ (mixed >>> 30)) * 0xBF58476D1CE4E5B9L;
        mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
        return mixed ^ (mixed >>> 31);
    }

    /** Uses the high half of the hash, which leaves the low half for the hash tables inside a task. */
    public static int partition(long hash, int partitions) {
        return (int) (((hash >>> Integer.SIZE) * partitions) >>> Integer.SIZE);
    }
}
