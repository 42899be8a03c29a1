package dev.bellows.controller.plan;

import static dev.bellows.controller.plan.ModelStore.check;

import dev.bellows.controller.plan.ModelOperator.Mishap;
import dev.bellows.crd.status.Condition;
import dev.bellows.crd.status.JobGraphStatus;
import dev.bellows.crd.status.Phase;
import dev.bellows.crd.status.VertexStatus;
import dev.bellows.model.graph.Graph;
import dev.bellows.model.graph.InputConstraint;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.RunPolicy;
import dev.bellows.model.graph.Vertex;
import dev.bellows.model.plugin.PluginFolder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/**
 * One random graph on a model cluster. For a while anything may go wrong; then the faults stop, a graph that failed is
 * resumed, and it must succeed with every record read once and nothing left behind. The seed decides everything.
 */
final class Simulation {
    private static final int MOST_TICKS = 3_000;

    private final Random random;
    private final ModelCluster cluster = new ModelCluster();
    private final ModelOperator operator;
    private final int stormTicks;
    private final boolean operatorFaults;
    private int tick;
    private int runs;

    private Simulation(long seed, ModelOperator.Bug bug) {
        // Neighbouring seeds give java.util.Random nearly the same first numbers.
        random = new Random(new SplittableRandom(seed).nextLong());
        operator = new ModelOperator(
                new Planner(PlannerSettings.CLUSTER, PluginFolder.EMPTY), RandomGraphs.next(random), cluster);
        operator.bug = bug;
        stormTicks = random.nextInt(60);
        operatorFaults = random.nextBoolean();
        operator.mishaps = () -> operatorFaults && isStormy() && random.nextInt(6) == 0
                ? List.of(Mishap.values()).get(random.nextInt(Mishap.values().length))
                : Mishap.NONE;
        operator.cacheLags = () -> operatorFaults && isStormy() && random.nextInt(3) == 0;
        cluster.ticksOfWork = task -> 1 + Math.floorMod(Objects.hash(seed, task.vertex(), task.index()), 3);
        cluster.pieceBytes = (task, partition) ->
                Math.floorMod(Objects.hash(seed, task.vertex(), partition), 4) == 0 ? 5_000 : 100L * task.index();
        cluster.listedBytes = random.nextInt(4_000);
        limitRoom();
    }

    /** Throws an error that names the seed if an invariant breaks. Returns every status that was written. */
    static List<JobGraphStatus> run(long seed, ModelOperator.Bug bug) {
        var simulation = new Simulation(seed, bug);
        try {
            simulation.run();
            return simulation.operator.history;
        } catch (AssertionError | RuntimeException e) {
            ModelOperator operator = simulation.operator;
            throw new AssertionError(
                    "seed %d (replay with -Dbellows.seed=%d -Dbellows.runs=1): %s%n%s%n%s%n%s"
                            .formatted(
                                    seed,
                                    seed,
                                    e.getMessage(),
                                    operator.spec.edges(),
                                    describe(operator.status()),
                                    simulation.cluster.pods()),
                    e);
        }
    }

    private static String describe(JobGraphStatus status) {
        return status.vertices().stream()
                .map(vertex -> "%s %s %s %s".formatted(vertex.name(), vertex.phase(), vertex.tasks(), vertex.waiting()))
                .collect(Collectors.joining("\n", status.phase() + " " + status.run() + "\n", ""));
    }

    private void run() {
        for (; tick < MOST_TICKS; tick++) {
            if (isStormy()) {
                disturb();
            } else if (operator.spec.run().suspend()) {
                operator.spec = Edits.withSuspend(operator.spec, false);
            }
            operator.reconcileIfDue();
            if (operator.isSettled() && (operator.deleting || operator.status().phase() == Phase.SUCCEEDED)) {
                checkEnd();
                return;
            }
            if (operator.isSettled()) {
                String cause = operator.status()
                        .condition(Condition.FAILED)
                        .orElseThrow()
                        .message();
                check(
                        cause.contains("injected") || cause.contains("memory") || cause.contains("corrupt"),
                        () -> "failed: " + cause);
                edit(operator.spec.run().slots(), "run-" + ++runs);
            }
            cluster.tick();
        }
        throw new AssertionError("the graph never ended");
    }

    private boolean isStormy() {
        return tick < stormTicks;
    }

    private void disturb() {
        RunPolicy run = operator.spec.run();
        switch (random.nextInt(80)) {
            case 0, 1 -> limitRoom();
            case 2, 3 -> operator.spec = Edits.withSuspend(operator.spec, !run.suspend());
            case 4, 5 -> edit(1 + random.nextInt(10), run.runId());
            case 6 -> editVertex();
            case 7 -> operator.deleting |= random.nextInt(3) == 0;
            case 8 -> edit(run.slots(), "run-" + ++runs);
            default ->
                cluster.alive().stream().filter(pod -> random.nextInt(12) == 0).forEach(this::strike);
        }
    }

    private void limitRoom() {
        cluster.quota = random.nextInt(3) == 0 ? 1 + random.nextInt(3) : Integer.MAX_VALUE;
        cluster.nodes = random.nextInt(3) == 0 ? 1 + random.nextInt(3) : Integer.MAX_VALUE;
    }

    private void strike(ObservedPod pod) {
        PodId id = pod.id();
        if (pod.has(ObservedPod.Mark.DELETING)) {
            return;
        }
        switch (random.nextInt(7)) {
            case 0 -> cluster.set(ObservedPod.of(id, PodState.EVICTED, cluster.now));
            case 1 -> cluster.set(ObservedPod.of(id, PodState.OUT_OF_MEMORY, cluster.now));
            case 2 ->
                cluster.set(ObservedPod.of(id, PodState.FAILED, cluster.now).withMessage("injected"));
            case 3 -> cluster.delete(id);
            case 4 -> cluster.vanish(id);
            case 5 -> cluster.store.corrupt(id.vertex(), id.epoch(), id.index());
            default -> {
                cluster.set(ObservedPod.of(id, PodState.NODE_LOST, cluster.now));
                cluster.finishUnseen(id);
            }
        }
    }

    private void edit(int slots, String runId) {
        Graph old = operator.spec;
        var run = new RunPolicy(slots, old.run().retries(), old.run().suspend(), null, null, runId, null);
        operator.spec = new Graph(old.name(), old.vertices(), old.edges(), run, null, null);
    }

    private void editVertex() {
        Graph old = operator.spec;
        List<Vertex> vertices = new ArrayList<>(old.vertices());
        int index = random.nextInt(vertices.size());
        Vertex vertex = vertices.get(index);
        vertices.set(
                index,
                new Vertex(
                        vertex.name(),
                        vertex.mode(),
                        vertex.steps(),
                        null,
                        1 + random.nextInt(5),
                        null,
                        vertex.slots(),
                        random.nextBoolean() ? InputConstraint.ANY : InputConstraint.ALL,
                        vertex.scaling(),
                        vertex.onError()));
        operator.spec = new Graph(old.name(), vertices, old.edges(), old.run(), null, null);
    }

    private void checkEnd() {
        JobGraphStatus status = operator.status();
        boolean gaveUp =
                operator.events.stream().anyMatch(event -> event.reason().equals("CleanupIncomplete"));

        check(cluster.store.isEmpty() || gaveUp, () -> "data is left in the store");
        if (operator.deleting) {
            return;
        }
        List<ObservedPod> left = cluster.pods().stream()
                .filter(pod -> !pod.has(ObservedPod.Mark.DELETING))
                .toList();
        check(left.size() <= PodActions.KEPT_FAILED_PODS && cluster.alive().isEmpty(), () -> "pods are left");
        Graph graph = operator.plan.graph();
        for (Vertex vertex : graph.vertices()) {
            VertexStatus own = status.vertex(vertex.name()).orElseThrow();
            long reports = vertex.isPlainContainer() ? 0 : own.parallelism();
            check(
                    own.totals().recordsOut() == reports,
                    () -> "a report of " + vertex.name() + " was not counted exactly once");
            check(
                    vertex.operations(Operation.WriteFiles.class).isEmpty() || cluster.store.isPublished(vertex.name()),
                    () -> vertex.name() + " was not published");
            cluster.store.checkCoverage(graph, status, vertex);
        }
    }
}
