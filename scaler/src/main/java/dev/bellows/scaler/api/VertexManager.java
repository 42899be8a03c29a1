package dev.bellows.scaler.api;

import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Decides how many tasks a batch vertex has, and which of them may start. Found by {@link java.util.ServiceLoader}.
 *
 * <p>A manager runs inside the operator, which may restart at any time and shares one instance among all graphs. So
 * it keeps no state, does no I/O and answers from its arguments alone. If it throws, its vertex fails.
 *
 * <p>It is first asked once every input's number of tasks is final and the vertex's input constraint is met.
 */
public interface VertexManager {
    /** What a manifest calls it in {@code scaling.manager}. */
    String name();

    /** The size, which is final, or empty to be asked again when more input has finished. */
    default Optional<Sizing> size(VertexView vertex) {
        return Optional.of(Sizing.asPlanned(vertex));
    }

    /**
     * The tasks that may run now, most urgent first. It may name tasks that have started already. A task released
     * before its input is complete waits for it, and gives up its slot if an upstream task needs one.
     */
    IntStream release(VertexView vertex, Layout layout);
}
