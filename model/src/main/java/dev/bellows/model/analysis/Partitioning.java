package dev.bellows.model.analysis;

import dev.bellows.model.graph.Edge;
import dev.bellows.model.step.StepFacts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How records lie among a vertex's tasks, so that keyed steps are allowed only where sizing cannot change their answer.
 *
 * @param keyChangedBy the step that overwrote or dropped a field of the key, if one did
 */
public record Partitioning(
        List<String> key, Spread spread, @Nullable String keyChangedBy) {
    static final Partitioning NONE = new Partitioning(List.of(), Spread.ANYWHERE, null);

    public enum Spread {
        BY_KEY,
        /** Every task has them all. */
        EVERYWHERE,
        /** Each part meets every part of the other input in some task. */
        CROSSED,
        ANYWHERE
    }

    static Partitioning of(Edge edge) {
        Spread spread = switch (edge.routing()) {
            case HASH -> Spread.BY_KEY;
            case BROADCAST -> Spread.EVERYWHERE;
            case CARTESIAN -> Spread.CROSSED;
            case REBALANCE, FORWARD, ORDER -> Spread.ANYWHERE;
        };
        return new Partitioning(edge.key(), spread, null);
    }

    /** Of the inputs taken as one. It is grouped only if all are, by the same fields. */
    public static Partitioning ofAll(List<RecordFacts> inputs) {
        Partitioning all = inputs.isEmpty() ? NONE : inputs.get(0).partitioning();
        for (int i = 1; i < inputs.size(); i++) {
            all = all.union(inputs.get(i).partitioning());
        }
        return all;
    }

    public boolean isGrouped() {
        return spread == Spread.BY_KEY && keyChangedBy == null;
    }

    private Partitioning union(Partitioning other) {
        return new Partitioning(
                key.isEmpty() ? other.key : key,
                key.equals(other.key) && spread == other.spread ? spread : Spread.ANYWHERE,
                keyChangedBy == null ? other.keyChangedBy : keyChangedBy);
    }

    static Partitioning after(String step, StepFacts facts, List<RecordFacts> inputs) {
        if (facts.kind() == StepFacts.Kind.JOIN) {
            // Behind a broadcast left side, the left key's values equal those by which the right side is grouped.
            boolean isGrouped = inputs.size() == 2
                    && (inputs.get(0).partitioning().isGrouped()
                            || inputs.get(1).partitioning().isGrouped());
            return isGrouped ? new Partitioning(facts.key(0), Spread.BY_KEY, null) : NONE;
        }
        Partitioning input = ofAll(inputs);
        for (String field : input.key) {
            if (input.keyChangedBy == null && !facts.keepsKeyField(field)) {
                return new Partitioning(input.key, input.spread, step);
            }
        }
        return input;
    }
}
