package dev.bellows.controller.plan;

import static dev.bellows.controller.plan.ModelStore.check;

import dev.bellows.crd.status.JobGraphStatus;
import dev.bellows.model.graph.Graph;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Drives the planner as the reconciler does: observe, plan, store the status, act. It plans only when a pod or the spec
 * has changed or the plan asked for it, so a missing wake-up hangs.
 */
final class ModelOperator {
    final ModelCluster cluster;
    final List<GraphEvent> events = new ArrayList<>();
    final List<JobGraphStatus> history = new ArrayList<>(List.of(JobGraphStatus.INITIAL));

    Graph spec;
    boolean deleting;
    boolean expired;
    Plan plan;
    Supplier<Mishap> mishaps = () -> Mishap.NONE;
    BooleanSupplier cacheLags = () -> false;
    Bug bug = Bug.NONE;
    PodState refusal = PodState.QUOTA_REFUSED;

    private final Planner planner;
    private final Map<String, Graph> storedGraphs = new HashMap<>();
    private final Map<PodId, ObservedPod> refusals = new LinkedHashMap<>();
    private final Map<PodId, ObservedPod> cache = new LinkedHashMap<>();
    private List<Object> lastInputs = List.of();
    private @Nullable Instant wakeAt;

    ModelOperator(Planner planner, Graph spec, ModelCluster cluster) {
        this.planner = planner;
        this.spec = spec;
        this.cluster = cluster;
    }

    JobGraphStatus status() {
        return history.get(history.size() - 1);
    }

    boolean isSettled() {
        return plan != null && plan.settled() && lastInputs.equals(inputs());
    }

    void reconcileIfDue() {
        if (!cacheLags.getAsBoolean()) {
            refreshCache();
        }
        boolean timerRang = wakeAt != null && !wakeAt.isAfter(cluster.now) && bug != Bug.FORGETS_THE_TIMER;
        if (!timerRang && lastInputs.equals(inputs())) {
            return;
        }
        lastInputs = inputs();
        if (!reconcile()) {
            lastInputs = List.of();
        }
    }

    private List<Object> inputs() {
        return List.of(spec, deleting, List.copyOf(cache.values()), List.copyOf(refusals.values()));
    }

    /** False if it was cut short. */
    private boolean reconcile() {
        JobGraphStatus last = bug == Bug.TRUSTS_A_STALE_STATUS && cacheLags.getAsBoolean()
                ? history.get(Math.max(0, history.size() - 2))
                : status();
        List<ObservedPod> pods = Stream.concat(cache.values().stream(), refusals.values().stream())
                .toList();
        Graph stored = last.run() == null ? null : storedGraphs.get(last.run().definition());
        plan = planner.plan(spec, last, new Observation(1, pods, deleting, stored), cluster.now);
        wakeAt = plan.wakeAt();
        return bug == Bug.ACTS_BEFORE_THE_WRITE ? act() && writeStatus() : writeStatus() && act();
    }

    private boolean writeStatus() {
        storedGraphs.putIfAbsent(plan.status().run().definition(), plan.graph());
        JobGraphStatus last = status();
        JobGraphStatus next = plan.status();
        return next.equals(last)
                || write(() -> {
                    boolean reopened = last.phase().isFinal() && next.phase() != last.phase();
                    check(
                            !reopened || next.run().number() > last.run().number(),
                            () -> "a final phase changed to " + next.phase());
                    history.add(next);
                    events.addAll(plan.events());
                });
    }

    private boolean act() {
        return plan.actions().stream().allMatch(action -> write(() -> carryOut(action)));
    }

    private void carryOut(Action action) {
        if (action instanceof Action.StartPod start) {
            int before = cluster.created.size();
            if (!cluster.create(start, plan.graph())) {
                refusals.put(
                        start.id(),
                        ObservedPod.of(start.id(), refusal, cluster.now).withMessage("exceeded quota: one-pod"));
                return;
            }
            refusals.remove(start.id());
            if (cluster.created.size() > before) {
                cache.put(start.id(), ObservedPod.of(start.id(), PodState.STARTING, cluster.now));
                // The watch reports a new pod, even one that is gone again at once.
                lastInputs = List.of();
                checkSlots(start.id().vertex());
            }
        } else if (action instanceof Action.DeletePod delete) {
            refusals.remove(delete.id());
            cluster.release(delete.id());
        } else {
            expired = true;
        }
    }

    private void checkSlots(String vertex) {
        List<ObservedPod> alive = cluster.alive();
        Integer own = plan.graph().vertex(vertex).slots();
        check(alive.size() <= plan.graph().run().slots(), () -> "more pods than slots: " + alive);
        check(
                own == null
                        || alive.stream()
                                        .filter(pod -> pod.id().vertex().equals(vertex))
                                        .count()
                                <= own,
                () -> "more pods than the slots of " + vertex + ": " + alive);
    }

    private boolean write(Runnable write) {
        Mishap mishap = mishaps.get();
        if (mishap != Mishap.CONFLICT && mishap != Mishap.CRASH_BEFORE) {
            write.run();
        }
        if (mishap == Mishap.CRASH_BEFORE || mishap == Mishap.CRASH_AFTER) {
            refusals.clear();
            refreshCache();
        }
        return mishap == Mishap.NONE;
    }

    private void refreshCache() {
        cache.clear();
        cluster.pods().forEach(pod -> cache.put(pod.id(), pod));
    }

    /** What can happen to one write to the API server. */
    enum Mishap {
        NONE,
        CONFLICT,
        SUCCEEDS_UNSEEN,
        CRASH_BEFORE,
        CRASH_AFTER
    }

    /** Faults that the simulation must be able to find. */
    enum Bug {
        NONE,
        ACTS_BEFORE_THE_WRITE,
        TRUSTS_A_STALE_STATUS,
        FORGETS_THE_TIMER
    }
}
