package dev.bellows.scaler.stream;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What has been learnt of how fast a vertex's pods work. It outlasts rescales and idle spells.
 *
 * @param podRate records a second that the busiest pod would handle when full; null until measured
 * @param sustained a slow average of {@code podRate}, so that one lucky reading cannot cause a shrink
 * @param proven the most that one pod has been seen to handle, which is all that a plain consumer shows without a backlog
 * @param fullBusy the busy share of a pod that never idles; below 1 when waiting for commits counts as idle
 * @param recordsPerOffset below 1 when transaction markers and watermarks take up offsets
 */
record Pace(
        @Nullable Double podRate, @Nullable Double sustained, double proven, double fullBusy, double recordsPerOffset) {

    static final Pace UNKNOWN = new Pace(null, null, 0, 1, 1);

    private static final double LEAST_BUSY = 0.001;

    /** Above zero, so that a vertex that has seen nothing but markers still notices a backlog. */
    private static final double LEAST_RECORDS_PER_OFFSET = 0.01;

    /**
     * @param warm a span with the same pods throughout, after their warm-up
     * @param weight how much this reading counts in the slow average
     */
    Pace after(Span warm, double weight) {
        Snapshot last = warm.last();
        boolean plain = last.pods.isEmpty();
        boolean generates = last.partitions == 0;
        double[] byGroup = warm.consumptionByGroup();
        double done = warm.consumption();
        if (done <= 0 || last.running == 0) {
            return this;
        }
        double records = plain ? done : warm.podRecords();
        double perOffset = Math.min(1, records / done);

        double share = generates
                ? 1.0 / last.running
                : Spread.of(byGroup.length, byGroup).busiestShare(last.running);
        double handled = records * share;
        double busy = Math.max(LEAST_BUSY, warm.busiest());
        if (perOffset < LEAST_RECORDS_PER_OFFSET) {
            // Nothing but markers. They stand in for records, so that the vertex is seen to be all but idle.
            double rate = Math.max(Objects.requireNonNullElse(podRate, 0.0), done * share / busy);
            return new Pace(rate, rate, proven, fullBusy, LEAST_RECORDS_PER_OFFSET);
        }
        if (warm.backlogged()) {
            return measured(handled, weight, handled, plain ? 1 : Math.min(1, busy), perOffset);
        }
        if (plain) {
            return new Pace(podRate, sustained, Math.max(proven, handled), 1, 1);
        }
        double full = Math.min(1, Math.max(fullBusy, busy));
        return measured(handled * full / busy, weight, handled, full, perOffset);
    }

    private Pace measured(double rate, double weight, double handled, double full, double perOffset) {
        double average = sustained == null ? rate : sustained + weight * (rate - sustained);
        return new Pace(rate, average, handled, full, perOffset);
    }
}
