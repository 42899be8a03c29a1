package dev.bellows.stream.time;

import java.util.List;

/**
 * Merges lanes into one watermark, that of the slowest lane that is not idle.
 *
 * <p>An idle lane is passed over only once it has confirmed that it was still empty after the other lanes had read the
 * records that moved them on. Otherwise a lane that was idle before an outage would lose what it received during it to
 * whichever lane restarts first.
 */
final class SlowestLane {
    private final long idleTimeoutMillis;
    private long time = Watermark.NO_TIME;
    private long proposed = Watermark.NO_TIME;
    private long proposedAt;

    SlowestLane(long idleTimeoutMillis) {
        this.idleTimeoutMillis = idleTimeoutMillis;
    }

    Watermark merge(List<Watermark> lanes) {
        long slowestActive = Long.MAX_VALUE;
        long fastest = Watermark.NO_TIME;
        long activeAt = 0;
        long caughtUpAt = Watermark.FOR_EVER;
        for (Watermark lane : lanes) {
            if (!lane.isIdle(idleTimeoutMillis)) {
                slowestActive = Math.min(slowestActive, lane.time());
            }
            fastest = Math.max(fastest, lane.time());
            activeAt = Math.max(activeAt, lane.activeAt());
            caughtUpAt = Math.min(caughtUpAt, lane.caughtUpAt());
        }
        long candidate = Math.min(slowestActive, fastest);
        if (proposed <= time || candidate < proposed) {
            proposed = candidate;
            proposedAt = activeAt;
        }
        if (isConfirmed(lanes)) {
            time = Math.max(time, proposed);
        }
        return new Watermark(time, activeAt, caughtUpAt);
    }

    private boolean isConfirmed(List<Watermark> lanes) {
        return lanes.stream().allMatch(lane -> lane.time() >= proposed || lane.caughtUpAt() >= proposedAt);
    }
}
