package dev.bellows.scaler.api;

import dev.bellows.model.graph.Edge;
import dev.bellows.model.task.IndexSet;
import java.math.BigInteger;

/**
 * One upstream vertex, as its consumer's manager sees it.
 *
 * @param succeeded its tasks that have committed
 * @param splittable whether the answer stays the same when its producers are shared among several tasks, each of
 *     which reads the other inputs again
 */
public record InputView(
        String name, Edge.Routing routing, int tasks, IndexSet succeeded, boolean splittable, InputSizes sizes) {
    public boolean isPartitioned() {
        return routing == Edge.Routing.HASH || routing == Edge.Routing.REBALANCE;
    }

    public boolean isFinished() {
        return succeeded.size() == tasks;
    }

    /** What a sum over the reports so far will come to once every task has reported. It saturates. */
    public long project(long reported) {
        if (sizes.reports() == 0 || sizes.reports() == tasks) {
            return sizes.reports() == 0 ? 0 : reported;
        }
        return BigInteger.valueOf(reported)
                .multiply(BigInteger.valueOf(tasks))
                .divide(BigInteger.valueOf(sizes.reports()))
                .min(BigInteger.valueOf(Long.MAX_VALUE))
                .longValue();
    }
}
