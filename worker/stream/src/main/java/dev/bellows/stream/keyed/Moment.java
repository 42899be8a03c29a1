package dev.bellows.stream.keyed;

import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.RowCursor;
import dev.bellows.stream.time.Lane;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What is known about the record that is passing through the steps. The executor works depth first, so all that a
 * record causes has left the vertex before this changes.
 */
public final class Moment {
    private long now;
    private long recordTime;
    private @Nullable Lane lane;
    private @Nullable Row cause;

    /** A record and its record time. */
    record Stamped(Row row, long time) {}

    /**
     * Starts a record.
     *
     * @param newCause the record as an edge brought it, or null if it starts in this vertex
     */
    public void begin(long wallClock, long time, Lane newLane, @Nullable Row newCause) {
        now = wallClock;
        recordTime = time;
        lane = newLane;
        cause = newCause;
    }

    public long recordTime() {
        return recordTime;
    }

    /** Called wherever a watermark is needed, so that the lane learns the times that it carries there. */
    public void see(Row row) {
        if (lane != null) {
            lane.seeFields(row, cause, now);
        }
    }

    /** Gives each record its own time, and puts the present one back for the steps that have yet to see its record. */
    RowCursor stamping(Supplier<@Nullable Stamped> records) {
        long before = recordTime;
        return () -> {
            Stamped next = records.get();
            recordTime = next == null ? before : next.time();
            return next == null ? null : next.row();
        };
    }
}
