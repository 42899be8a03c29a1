package dev.bellows.cli.view;

import dev.bellows.crd.status.JobGraphStatus;
import dev.bellows.crd.status.Totals;
import dev.bellows.crd.status.VertexStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;

/**
 * A graph at one moment.
 *
 * @param uncommitted by vertex, the records of tasks that still run. Only a local run knows them
 */
public record Snapshot(String name, JobGraphStatus status, Map<String, Records> uncommitted, Instant time) {
    public record Records(long in, long out) {
        static final Records NONE = new Records(0, 0);

        public Records plus(Records other) {
            return new Records(in + other.in, out + other.out);
        }
    }

    Records records(VertexStatus vertex) {
        Totals totals = Objects.requireNonNullElse(vertex.totals(), Totals.NONE);
        return uncommitted
                .getOrDefault(vertex.name(), Records.NONE)
                .plus(new Records(totals.recordsIn(), totals.recordsOut()));
    }

    Duration elapsed() {
        Instant end = Objects.requireNonNullElse(status.completionTime(), time);
        return Duration.between(Objects.requireNonNullElse(status.startTime(), end), end);
    }
}
