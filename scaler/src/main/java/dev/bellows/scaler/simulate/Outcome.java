package dev.bellows.scaler.simulate;

import dev.bellows.scaler.stream.Sizing;
import java.time.Duration;
import java.util.List;

/**
 * What a simulation found.
 *
 * @param total all vertices together; it is late whenever one of them is
 */
public record Outcome(int seconds, Score total, List<VertexRun> vertices) {

    public VertexRun vertex(String name) {
        return vertices.stream()
                .filter(vertex -> vertex.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no simulated vertex is named " + name));
    }

    /**
     * How well a load was followed.
     *
     * @param cost pod-seconds over those of a size that fits the load exactly in every second
     * @param latePercent the share of time in which the oldest waiting record was older than the target lag
     */
    public record Score(double cost, double latePercent, int worstAgeSeconds, int rescales, double rescalesPerDay) {}

    /**
     * One vertex's part.
     *
     * @param decisions the rescales and the withheld decisions that status would show
     * @param capacity what it could process from each of these seconds on, starting with second 0
     * @param timeline equal slices of the run
     */
    public record VertexRun(
            String name,
            Duration targetLag,
            Score score,
            List<Decision> decisions,
            List<Capacity> capacity,
            List<Slice> timeline) {

        public List<Decision> rescales() {
            return decisions.stream()
                    .filter(decision -> decision.sizing().rescales())
                    .toList();
        }
    }

    public record Decision(int second, Sizing sizing) {}

    public record Capacity(int second, int pods, double rate) {}

    /** The highest load and the oldest waiting record in a stretch of time that ends at {@code second}. */
    public record Slice(int second, double load, int ageSeconds) {}
}
