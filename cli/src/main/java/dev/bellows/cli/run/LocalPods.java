package dev.bellows.cli.run;

import dev.bellows.cli.view.Progress;
import dev.bellows.cli.view.Snapshot;
import dev.bellows.controller.plan.Action;
import dev.bellows.controller.plan.ObservedPod;
import dev.bellows.controller.plan.PodId;
import dev.bellows.controller.plan.PodState;
import dev.bellows.model.task.Role;
import dev.bellows.model.task.TaskAssignment;
import dev.bellows.model.task.TaskReport;
import dev.bellows.runtime.task.TaskProgress;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** Threads that the planner sees as pods. Only the run's own thread calls this. */
final class LocalPods implements AutoCloseable {
    /** A thread cannot be killed. One that outlasts this is abandoned, like a pod on a lost node, and ends with the process. */
    private static final Duration STOP_GRACE = Duration.ofSeconds(2);

    private final Map<PodId, Pod> pods = new LinkedHashMap<>();
    private final Semaphore endings = new Semaphore(0);
    private final BiFunction<TaskAssignment, TaskProgress, TaskReport> worker;
    private final HeapWatch heap;
    private final Progress view;

    LocalPods(BiFunction<TaskAssignment, TaskProgress, TaskReport> worker, HeapWatch heap, Progress view) {
        this.heap = heap;
        this.view = view;
        this.worker = worker;
    }

    void carryOut(Action action) {
        if (action instanceof Action.StartPod start && !pods.containsKey(start.id())) {
            Pod pod = new Pod(start);
            pods.put(start.id(), pod);
            pod.thread.start();
        } else if (action instanceof Action.DeletePod delete) {
            Pod pod = pods.get(delete.id());
            if (pod != null && !pod.deleting) {
                pod.stop();
                endings.release();
            }
        }
    }

    List<ObservedPod> observe() {
        pods.values().forEach(Pod::failIfDead);
        pods.values().removeIf(pod -> pod.deleting && isGone(pod));
        return pods.values().stream()
                .map(pod -> pod.deleting ? pod.observed.with(ObservedPod.Mark.DELETING) : pod.observed)
                .toList();
    }

    private boolean isGone(Pod pod) {
        if (pod.observed.state().hasEnded()) {
            return true;
        }
        if (pod.observed.id().role() == Role.RUN && pod.graceLeftMillis() < STOP_GRACE.toMillis() / 2) {
            // A user's step may have swallowed the first. Not at once, which would break off the closing of files.
            pod.thread.interrupt();
        }
        if (pod.graceLeftMillis() > 0) {
            return false;
        }
        view.say("warning: a task of vertex %s did not stop within %ds, and was abandoned"
                .formatted(pod.observed.id().vertex(), STOP_GRACE.toSeconds()));
        return true;
    }

    Map<String, Snapshot.Records> uncommitted() {
        return pods.values().stream()
                .filter(pod -> pod.observed.id().role() == Role.RUN
                        && !pod.observed.state().hasEnded())
                .collect(Collectors.toMap(
                        pod -> pod.observed.id().vertex(),
                        pod -> new Snapshot.Records(pod.progress.recordsIn(), pod.progress.recordsOut()),
                        Snapshot.Records::plus));
    }

    /** Returns early when a pod ends. */
    void await(Duration longest) throws InterruptedException {
        if (endings.tryAcquire(longest.toMillis(), TimeUnit.MILLISECONDS)) {
            endings.drainPermits();
        }
    }

    @Override
    public void close() {
        pods.values().forEach(Pod::stop);
        try {
            for (Pod pod : pods.values()) {
                pod.thread.join(Math.max(1, pod.graceLeftMillis()));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private final class Pod {
        private final TaskProgress progress = new TaskProgress();
        private final Thread thread;
        private volatile ObservedPod observed;
        private boolean deleting;
        private long stoppedNanos;

        Pod(Action.StartPod start) {
            observed = ObservedPod.of(start.id(), PodState.RUNNING, Instant.now());
            thread = new Thread(
                    () -> end(worker.apply(start.assignment(), progress)),
                    start.id().encode());
            thread.setDaemon(true);
            thread.setUncaughtExceptionHandler((ignored, cause) -> fail(cause));
        }

        private void fail(Throwable cause) {
            try {
                end(TaskReport.failed(
                        TaskReport.Failure.retryable(heap.note(cause) ? HeapWatch.MESSAGE : cause.toString())));
            } catch (OutOfMemoryError e) {
                heap.note(e);
            }
        }

        /** With a full heap, a thread may fail to start, or die before it can report. */
        private void failIfDead() {
            if (!thread.isAlive() && !observed.state().hasEnded()) {
                end(TaskReport.failed(TaskReport.Failure.retryable(HeapWatch.MESSAGE)));
            }
        }

        private void stop() {
            if (!deleting) {
                deleting = true;
                stoppedNanos = System.nanoTime();
                thread.interrupt();
            }
        }

        private long graceLeftMillis() {
            return STOP_GRACE.minusNanos(System.nanoTime() - stoppedNanos).toMillis();
        }

        private void end(TaskReport report) {
            observed = ObservedPod.ended(observed.id(), report, observed.since(), Instant.now());
            endings.release();
        }
    }
}
