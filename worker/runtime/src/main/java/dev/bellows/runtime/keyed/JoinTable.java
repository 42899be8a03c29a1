package dev.bellows.runtime.keyed;

import dev.bellows.model.graph.Operation;
import dev.bellows.runtime.codec.KeyEncoder;
import dev.bellows.runtime.codec.RowArena;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.RowCursor;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Records of one side of a join, in memory by key, for the other side's records to be matched with. */
final class JoinTable {
    private static final int END = -1;

    private final RowMerger merger;
    private final boolean holdsLeft;
    private final boolean keepsUnmatchedLeft;
    private final KeyEncoder ownKey;
    private final KeyEncoder probeKey;
    private final KeyTable keys = new KeyTable();
    private final RowArena rows = new RowArena();
    private final BitSet matchedKeys = new BitSet();

    // A key's records form a ring, in the order in which they came. Its last one leads to its first.
    private int[] lastOfKey = new int[16];
    private int[] nextOfRow = new int[16];

    JoinTable(Operation.Join join, RowMerger merger, boolean holdsLeft) {
        this.merger = merger;
        this.holdsLeft = holdsLeft;
        this.keepsUnmatchedLeft = join.kind() == Operation.Join.Kind.LEFT;
        this.ownKey = new KeyEncoder(holdsLeft ? join.leftKey() : join.rightKey());
        this.probeKey = new KeyEncoder(holdsLeft ? join.rightKey() : join.leftKey());
    }

    /** About the most that these records would take in a table: each with a key of its own, as long as itself. */
    static long bytesFor(RowBuffer records) {
        return 2 * records.bytes() + 32 * records.rows();
    }

    /** Adds records until they end, and then returns true, or until the table has reached the limit. */
    boolean fill(RowCursor records, long limitBytes) {
        for (Row row = records.next(); row != null; row = records.next()) {
            int added = add(row);
            if (keys.bytesUsed() + rows.bytesUsed() + (long) Integer.BYTES * (added + keys.size()) > limitBytes) {
                return false;
            }
        }
        return true;
    }

    private int add(Row record) {
        int known = keys.size();
        int key = keys.findOrAdd(ownKey.encode(record));
        int row = rows.add(record);
        if (key == lastOfKey.length) {
            lastOfKey = Arrays.copyOf(lastOfKey, 2 * key);
        }
        if (row == nextOfRow.length) {
            nextOfRow = Arrays.copyOf(nextOfRow, 2 * row);
        }
        if (key == known) {
            nextOfRow[row] = row;
        } else {
            nextOfRow[row] = nextOfRow[lastOfKey[key]];
            nextOfRow[lastOfKey[key]] = row;
        }
        lastOfKey[key] = row;
        return row;
    }

    /** What one record of the other side gives. */
    RowCursor probe(Row record) {
        return probe(record, probeKey.encode(record));
    }

    /** The same, when its key has just been encoded. */
    RowCursor probe(Row record, KeyEncoder encoded) {
        int key = keys.find(encoded);
        if (key == KeyTable.ABSENT) {
            return keepsUnmatchedLeft && !holdsLeft ? RowCursor.of(List.of(record)) : RowCursor.EMPTY;
        }
        if (keepsUnmatchedLeft && holdsLeft) {
            matchedKeys.set(key);
        }
        return new Ring(key, record);
    }

    RowCursor probeAll(RowCursor records) {
        return RowCursor.concat(() -> {
            Row record = records.next();
            return record == null ? null : probe(record);
        });
    }

    /** The table's own records that a Left join keeps for want of a match. Read it after the last probe. */
    RowCursor unmatched() {
        if (!keepsUnmatchedLeft || !holdsLeft) {
            return RowCursor.EMPTY;
        }
        return RowCursor.concat(new Supplier<@Nullable RowCursor>() {
            private int key = -1;

            @Override
            public @Nullable RowCursor get() {
                key = matchedKeys.nextClearBit(key + 1);
                return key < keys.size() ? new Ring(key, null) : null;
            }
        });
    }

    /** A key's records, each merged with the partner if there is one. */
    private final class Ring implements RowCursor {
        private final int last;
        private final @Nullable Row partner;
        private int next;

        Ring(int key, @Nullable Row partner) {
            this.last = lastOfKey[key];
            this.partner = partner;
            this.next = nextOfRow[last];
        }

        @Override
        public @Nullable Row next() {
            if (next == END) {
                return null;
            }
            Row own = rows.get(next);
            next = next == last ? END : nextOfRow[next];
            if (partner == null) {
                return own;
            }
            return holdsLeft ? merger.merge(own, partner) : merger.merge(partner, own);
        }
    }
}
