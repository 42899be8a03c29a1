package dev.bellows.runtime.keyed;

import dev.bellows.runtime.codec.KeyEncoder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Numbers distinct keys from 0 up. It is three flat arrays, so a million keys give the garbage collector no work. */
final class KeyTable {
    static final int ABSENT = -1;

    /** Open addressing. A slot has the key's hash in its high half and its number plus one in its low half. */
    private long[] slots = new long[16];

    private int[] starts = new int[16];
    private byte[] bytes = new byte[256];
    private int size;

    int size() {
        return size;
    }

    long bytesUsed() {
        return starts[size] + (long) size * (Integer.BYTES + 2 * Long.BYTES);
    }

    int find(KeyEncoder key) {
        return (int) slots[slotOf(key, (int) key.hash())] - 1;
    }

    int findOrAdd(KeyEncoder key) {
        int hash = (int) key.hash();
        int slot = slotOf(key, hash);
        if (slots[slot] != 0) {
            return (int) slots[slot] - 1;
        }
        append(key);
        slots[slot] = (long) hash << Integer.SIZE | size;
        if (size > slots.length / 8 * 5) {
            growSlots();
        }
        return size - 1;
    }

    List<@Nullable Object> values(int number) {
        return KeyEncoder.decode(bytes, starts[number], starts[number + 1] - starts[number]);
    }

    /** The key's slot, or the empty one where it belongs. */
    private int slotOf(KeyEncoder key, int hash) {
        int mask = slots.length - 1;
        int slot = hash & mask;
        while (slots[slot] != 0 && !holds(slots[slot], key, hash)) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private boolean holds(long entry, KeyEncoder key, int hash) {
        int number = (int) entry - 1;
        return (int) (entry >>> Integer.SIZE) == hash
                && Arrays.equals(bytes, starts[number], starts[number + 1], key.array(), 0, key.size());
    }

    private void append(KeyEncoder key) {
        int end = starts[size] + key.size();
        if (end > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(end, 2 * bytes.length));
        }
        System.arraycopy(key.array(), 0, bytes, starts[size], key.size());
        if (++size == starts.length) {
            starts = Arrays.copyOf(starts, 2 * size);
        }
        starts[size] = end;
    }

    private void growSlots() {
        long[] old = slots;
        slots = new long[2 * old.length];
        int mask = slots.length - 1;
        for (long entry : old) {
            if (entry != 0) {
                int slot = (int) (entry >>> Integer.SIZE) & mask;
                while (slots[slot] != 0) {
                    slot = (slot + 1) & mask;
                }
                slots[slot] = entry;
            }
        }
    }
}
