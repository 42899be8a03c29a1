package dev.bellows.stream.time;

/**
 * What one lane, an ordered path of records, promises about one clock. All three are epoch milliseconds.
 *
 * @param time the event time that its later records will have at least
 * @param activeAt by the wall clock, when its sources last read a record that has this clock
 * @param caughtUpAt by the wall clock, the moment up to which it has delivered all that its sources held
 */
public record Watermark(long time, long activeAt, long caughtUpAt) {
    public static final long NO_TIME = Long.MIN_VALUE;

    /** The {@code caughtUpAt} of a lane that will never have another record. */
    public static final long FOR_EVER = Long.MAX_VALUE;

    /** Of a lane that has not spoken yet. It holds everything back. */
    public static final Watermark UNKNOWN = new Watermark(NO_TIME, 0, 0);

    public boolean isFinished() {
        return caughtUpAt == FOR_EVER;
    }

    /** Silence alone is not idleness: a lane that is behind, or has lost its pod, does not advance caughtUpAt. */
    boolean isIdle(long timeoutMillis) {
        return caughtUpAt - activeAt >= timeoutMillis;
    }

    public Watermark at(long newTime) {
        return new Watermark(newTime, activeAt, caughtUpAt);
    }

    /** For a step that still owes records, and so is neither idle nor finished. */
    public Watermark owing(long now) {
        return new Watermark(time, now, Math.min(caughtUpAt, now));
    }
}
