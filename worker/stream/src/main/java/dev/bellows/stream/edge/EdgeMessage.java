package dev.bellows.stream.edge;

import dev.bellows.runtime.row.Row;
import dev.bellows.stream.time.Watermark;
import java.util.List;
import java.util.Map;

/** One Kafka record of an edge's topic. */
public sealed interface EdgeMessage {
    /**
     * A user's record.
     *
     * @param lane the key group that sent it
     * @param time its record time, in epoch milliseconds
     */
    record Data(int lane, long time, Row row) implements EdgeMessage {}

    /**
     * The watermarks of one pod's key groups, which follow their records into every partition.
     *
     * @param lanes how many key groups the sending vertex has in all
     * @param byLane one watermark for each of {@code clocks}
     */
    record Watermarks(int lanes, List<String> clocks, Map<Integer, List<Watermark>> byLane) implements EdgeMessage {}

    /** A batch vertex has sent all that it had. */
    record End() implements EdgeMessage {}
}
