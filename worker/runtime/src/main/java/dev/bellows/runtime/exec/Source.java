package dev.bellows.runtime.exec;

import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.RowCursor;
import org.jspecify.annotations.Nullable;

/** A root: an incoming edge, or a step that reads or generates. It may be idle for a while, or never end. */
public interface Source extends AutoCloseable {
    /**
     * The next record, or null if none is ready. It must not wait for another task. After a {@link BadRecordException}
     * it goes on with the next record.
     */
    @Nullable
    Row poll();

    /** Asked after a poll gave null: true if there will never be more. */
    boolean isFinished();

    @Override
    default void close() {}

    /** A source that is never idle. */
    static Source of(RowCursor rows) {
        return new Source() {
            @Override
            public @Nullable Row poll() {
                return rows.next();
            }

            @Override
            public boolean isFinished() {
                return true;
            }
        };
    }
}
