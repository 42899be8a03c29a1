package dev.bellows.stream.time;

import dev.bellows.model.graph.Mode;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Step;
import dev.bellows.model.plan.Link;
import dev.bellows.model.plan.VertexPlan;
import dev.bellows.model.stream.EventClocks;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;

/** Where the records that reach each step of a vertex come from. */
public final class Lineage {
    private final Map<Step.Input, Set<Step.Input>> roots = new HashMap<>();
    private final Map<Step.Input, Set<Step.Input>> timeSources = new HashMap<>();
    private final Set<Step.Input> batchEdges = new HashSet<>();
    private final Set<Step.Input> tables = new LinkedHashSet<>();

    public Lineage(VertexPlan plan) {
        for (Link link : plan.inputs()) {
            Step.Input edge = Step.Input.vertex(link.edge().from());
            addRoot(edge);
            if (link.producerMode() == Mode.BATCH) {
                batchEdges.add(edge);
            }
        }
        for (Step step : plan.steps()) {
            Step.Input self = Step.Input.step(step.name());
            if (step.inputs().isEmpty()) {
                addRoot(self);
                continue;
            }
            roots.put(self, union(step.inputs(), roots));
            tableInput(step)
                    .ifPresent(table -> tables.addAll(rootsOf(step.inputs().get(table))));
            timeSources.put(self, EventClocks.of(step.operation()).isPresent() ? Set.of(self) : timeSourcesInto(step));
        }
    }

    private void addRoot(Step.Input root) {
        roots.put(root, Set.of(root));
        timeSources.put(root, Set.of(root));
    }

    /** The incoming edges, and the steps that read or generate, whose records reach it. */
    public Set<Step.Input> rootsOf(Step.Input node) {
        return Objects.requireNonNull(roots.get(node));
    }

    /** For a lookup join, the position of the input that comes from batch vertices alone. */
    public OptionalInt tableInput(Step step) {
        if (!(step.operation() instanceof Operation.Join join) || join.within() != null) {
            return OptionalInt.empty();
        }
        return IntStream.of(1, 0)
                .filter(input -> batchEdges.containsAll(rootsOf(step.inputs().get(input))))
                .findFirst();
    }

    /** The batch edges that fill lookup tables. */
    public Set<Step.Input> tables() {
        return Collections.unmodifiableSet(tables);
    }

    /** The nearest roots, windows and stream joins above a step. A lookup table has no say in event time. */
    Set<Step.Input> timeSourcesInto(Step step) {
        OptionalInt table = tableInput(step);
        return union(table.isPresent() ? List.of(step.inputs().get(1 - table.getAsInt())) : step.inputs(), timeSources);
    }

    Set<Step.Input> timeSourcesOutOf(Step step) {
        return Objects.requireNonNull(timeSources.get(Step.Input.step(step.name())));
    }

    private static Set<Step.Input> union(List<Step.Input> inputs, Map<Step.Input, Set<Step.Input>> sets) {
        if (inputs.size() == 1) {
            return Objects.requireNonNull(sets.get(inputs.get(0)));
        }
        var all = new LinkedHashSet<Step.Input>();
        inputs.forEach(input -> all.addAll(Objects.requireNonNull(sets.get(input))));
        return all;
    }
}
