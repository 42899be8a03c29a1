package dev.bellows.controller.kafka;

import dev.bellows.model.stream.StreamSample;
import java.util.Map;

/**
 * What a vertex's pods say on one pass.
 *
 * @param ready the pods that pass their probes, which is all that is known of a plain consumer's
 * @param samples of the worker pods that answered, by the pod's id
 */
public record PodReport(int ready, Map<String, StreamSample> samples) {
    public static final PodReport NONE = new PodReport(0, Map.of());

    public PodReport {
        samples = Map.copyOf(samples);
    }
}
