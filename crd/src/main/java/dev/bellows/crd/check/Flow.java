package dev.bellows.crd.check;

import dev.bellows.model.graph.Edge;
import dev.bellows.model.graph.Mode;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Step;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the records at one point of a chain, so that keyed steps are allowed only where sizing cannot
 * change their answer.
 *
 * @param keyChangedBy the step that overwrote or dropped a field of the key, if one did
 * @param endless true if any of the records come from a stream
 */
record Flow(List<String> key, Spread spread, @Nullable String keyChangedBy, boolean endless) {
    /** How the records lie among the vertex's tasks. */
    enum Spread {
        BY_KEY,
        /** Every task has them all. */
        EVERYWHERE,
        /** Each part meets every part of the other input in some task. */
        CROSSED,
        ANYWHERE
    }

    static Flow unkeyed(boolean endless) {
        return new Flow(List.of(), Spread.ANYWHERE, null, endless);
    }

    static Flow of(Edge edge, Mode producer) {
        Spread spread = switch (edge.routing()) {
            case HASH -> Spread.BY_KEY;
            case BROADCAST -> Spread.EVERYWHERE;
            case CARTESIAN -> Spread.CROSSED;
            case REBALANCE, FORWARD, ORDER -> Spread.ANYWHERE;
        };
        return new Flow(edge.key(), spread, null, producer == Mode.STREAM);
    }

    boolean isGrouped() {
        return spread == Spread.BY_KEY && keyChangedBy == null;
    }

    /** The two flows as one. It is grouped only if both are, by the same fields. */
    Flow union(Flow other) {
        List<String> someKey = key.isEmpty() ? other.key : key;
        Spread shared = key.equals(other.key) && spread == other.spread ? spread : Spread.ANYWHERE;
        return new Flow(
                someKey, shared, keyChangedBy == null ? other.keyChangedBy : keyChangedBy, endless || other.endless);
    }

    Flow after(Step step) {
        return changesKey(step.operation()) && keyChangedBy == null
                ? new Flow(key, spread, step.name(), endless)
                : this;
    }

    private boolean changesKey(Operation operation) {
        if (operation instanceof Operation.SetFields set) {
            return key.stream().anyMatch(set.fields()::containsKey);
        }
        if (operation instanceof Operation.Select select) {
            return !select.fields().containsAll(key);
        }
        return operation instanceof Operation.Explode explode && key.contains(explode.field());
    }
}
