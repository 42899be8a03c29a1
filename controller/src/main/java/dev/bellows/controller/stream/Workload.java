package dev.bellows.controller.stream;

import dev.bellows.crd.status.Waiting;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a driver sees of a stream vertex's pods.
 *
 * @param pods the ids of those that exist and have not been asked to stop
 * @param ready how many of them pass their probes
 * @param problem why pods do not run
 * @param quotaRefusal the cluster's words, while a quota keeps it from making another pod
 * @param target set when the workload is not the graph's own
 */
public record Workload(
        Set<String> pods,
        int ready,
        @Nullable Waiting problem,
        @Nullable String quotaRefusal,
        @Nullable Target target) {
    public static final Workload NONE = running(Set.of());

    public Workload {
        pods = Set.copyOf(pods);
    }

    public static Workload running(Set<String> pods) {
        return new Workload(pods, pods.size(), null, null, null);
    }

    /**
     * An existing Deployment or StatefulSet.
     *
     * @param replicas the size that its spec asks for
     * @param autoscaler the HorizontalPodAutoscaler that also scales it
     */
    public record Target(int replicas, @Nullable String autoscaler) {}
}
