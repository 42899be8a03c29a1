package dev.bellows.controller.kube;

import dev.bellows.controller.objects.BatchPod;
import dev.bellows.controller.objects.Labels;
import dev.bellows.controller.objects.Owner;
import dev.bellows.controller.objects.PodReading;
import dev.bellows.controller.plan.Action;
import dev.bellows.controller.plan.ObservedPod;
import dev.bellows.controller.plan.PodId;
import dev.bellows.controller.plan.PodState;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One reconcile's view of a graph's batch pods, and its way to remove them. */
final class BatchPods {
    /** How long a pod may take to start before its events are searched for the cause. */
    static final Duration SLOW_START = Duration.ofSeconds(20);

    private static final long SHORTEST_DEADLINE_SECONDS = 1;

    private static final Logger LOG = LoggerFactory.getLogger(BatchPods.class);

    private final Children children;
    private final GraphMemory memory;
    private final Events events;
    private final Map<PodId, Pod> pods = new LinkedHashMap<>();
    private final Map<PodId, ObservedPod> readings = new LinkedHashMap<>();
    private final Map<String, String> shapes = new HashMap<>();

    BatchPods(Children children, GraphMemory memory, Events events) {
        this.children = children;
        this.memory = memory;
        this.events = events;
        for (Pod pod : children.all(Pod.class)) {
            PodReading.of(pod).ifPresent(reading -> {
                pods.put(reading.id(), pod);
                readings.put(reading.id(), reading);
            });
        }
        memory.refusals.keySet().removeAll(pods.keySet());
    }

    /** The pods and the refusals. One that has not started is outdated if {@code current} would build another. */
    List<ObservedPod> observe(@Nullable Owner current) {
        findMissingVolumes();
        List<ObservedPod> observed = new ArrayList<>();
        pods.forEach((id, pod) -> observed.add(marked(
                Objects.requireNonNull(readings.get(id)),
                pod.getMetadata().getAnnotations().getOrDefault(Labels.SHAPE, ""),
                current)));
        memory.refusals.values().forEach(refusal -> observed.add(marked(refusal.observed(), refusal.shape(), current)));
        return observed;
    }

    private ObservedPod marked(ObservedPod pod, String shape, @Nullable Owner current) {
        String vertex = pod.id().vertex();
        boolean isOutdated = current != null
                && pod.state() != PodState.RUNNING
                && !pod.state().hasEnded()
                && current.spec().vertices().stream()
                        .anyMatch(spec -> spec.name().equals(vertex))
                && !shapes.computeIfAbsent(vertex, name -> BatchPod.shape(current, name))
                        .equals(shape);
        return isOutdated ? pod.with(ObservedPod.Mark.OUTDATED) : pod;
    }

    /** A pod whose Secret or ConfigMap volume does not exist shows it only in an event. */
    private void findMissingVolumes() {
        Instant longAgo = events.now().minus(SLOW_START);
        Map<String, ObservedPod> slow = new HashMap<>();
        pods.forEach((id, pod) -> {
            ObservedPod reading = Objects.requireNonNull(readings.get(id));
            if (reading.state() == PodState.STARTING
                    && reading.since().isBefore(longAgo)
                    && !PodReading.hasSandbox(pod)) {
                slow.put(pod.getMetadata().getUid(), reading);
            }
        });
        if (slow.isEmpty()) {
            return;
        }
        for (Event event : mountFailures()) {
            ObservedPod pod = slow.get(event.getInvolvedObject().getUid());
            if (pod != null && !event.getMessage().contains("timed out")) {
                readings.put(
                        pod.id(),
                        new ObservedPod(
                                pod.id(),
                                PodState.MISCONFIGURED,
                                pod.since(),
                                PodReading.clip(event.getMessage()),
                                null,
                                Duration.ZERO,
                                pod.marks()));
            }
        }
    }

    /** They only explain a wait, so the graph must not be held up for want of them. */
    private List<Event> mountFailures() {
        try {
            return children.cluster().fetchMountFailures();
        } catch (KubernetesClientException e) {
            LOG.warn("{}: the events of its pods cannot be read: {}", Events.nameOf(events.graph()), e.getMessage());
            return List.of();
        }
    }

    /** A pod that starts or winds down can get stuck without any change to it that an informer would see. */
    boolean anyMayGetStuck() {
        return readings.values().stream().anyMatch(pod -> pod.state() == PodState.STARTING || isAboutToEnd(pod.id()));
    }

    /** Whether a claim was deleted under a pod that still waits for it. */
    boolean anyLacksItsClaim() {
        return readings.values().stream()
                .anyMatch(pod ->
                        pod.state() == PodState.MISCONFIGURED && pod.message().contains("persistentvolumeclaim"));
    }

    void delete(List<Action.DeletePod> deletions) {
        children.cluster()
                .together(deletions.stream()
                        .<Runnable>map(deletion -> () -> delete(deletion.id()))
                        .toList());
    }

    /** A deadline that has passed is the one way to make a kubelet stop a pod's containers and keep their logs. */
    void stopSidecars(Action.StopSidecars stop) {
        Pod pod = pods.get(stop.id());
        if (pod != null && !Objects.equals(pod.getSpec().getActiveDeadlineSeconds(), SHORTEST_DEADLINE_SECONDS)) {
            children.cluster().setDeadline(pod, SHORTEST_DEADLINE_SECONDS);
        }
    }

    /** A pod in a final phase goes in one write. A moment earlier, its kubelet has to stop it and delete it again. */
    private boolean isAboutToEnd(PodId id) {
        return !events.graph().isMarkedForDeletion()
                && PodReading.isWindingDown(
                        Objects.requireNonNull(pods.get(id)), Objects.requireNonNull(readings.get(id)), events.now());
    }

    private void delete(PodId id) {
        memory.refusals.remove(id);
        Pod pod = pods.get(id);
        if (pod == null || isAboutToEnd(id)) {
            return;
        }
        if (Objects.requireNonNull(readings.get(id)).state() != PodState.NODE_LOST) {
            children.delete(pod);
        } else if (!Objects.equals(pod.getMetadata().getDeletionGracePeriodSeconds(), 0L)) {
            // No kubelet will confirm its end. If it is still running somewhere, the first commit still wins.
            children.cluster().deleteAtOnce(pod);
        }
    }
}
