package dev.bellows.runtime.keyed.aggregate;

import dev.bellows.model.graph.Aggregation;
import dev.bellows.runtime.row.Values;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The least or the greatest value. The order is total, so the answer does not depend on which came first. */
final class Extremes implements Accumulator {
    private final int direction;
    private @Nullable Object[] best = new Object[0];
    private long valueBytes;

    Extremes(Aggregation.Kind kind) {
        this.direction = kind == Aggregation.Kind.MAX ? 1 : -1;
    }

    @Override
    public void grow(int groups) {
        best = Arrays.copyOf(best, groups);
    }

    @Override
    public void add(int group, Object value) {
        if (best[group] == null || beats(value, best[group])) {
            valueBytes += Values.heapBytes(value) - Values.heapBytes(best[group]);
            best[group] = value;
        }
    }

    private boolean beats(Object value, @Nullable Object other) {
        int order = Integer.signum(Values.compare(value, other));
        return order == 0 ? Values.compareSpellings(value, other) > 0 : order == direction;
    }

    @Override
    public @Nullable Object partial(int group) {
        return best[group];
    }

    @Override
    public void merge(int group, Object partial) {
        add(group, partial);
    }

    @Override
    public @Nullable Object result(int group) {
        return best[group];
    }

    @Override
    public long bytesUsed(int groups) {
        return (long) groups * Integer.BYTES + valueBytes;
    }
}
