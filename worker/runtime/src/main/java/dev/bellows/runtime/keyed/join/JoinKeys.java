package dev.bellows.runtime.keyed.join;

import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Step;
import dev.bellows.model.plan.Link;
import dev.bellows.model.plan.VertexPlan;
import dev.bellows.runtime.codec.KeyKinds;
import dev.bellows.runtime.exec.StepFailure;
import dev.bellows.runtime.row.ValueKind;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Fails a join of a string with a number, and the like, which would quietly match nothing. */
public final class JoinKeys {
    private JoinKeys() {}

    /** Takes each side's {@link KeyKinds}, and throws a {@link StepFailure} if they differ. */
    public static void requireJoinable(String step, Operation.Join join, long leftKinds, long rightKinds) {
        for (int field = 0; field < join.leftKey().size(); field++) {
            for (ValueKind left : KeyKinds.of(leftKinds, field)) {
                for (ValueKind right : KeyKinds.of(rightKinds, field)) {
                    if (left != right) {
                        throw StepFailure.permanent(step, mismatch(join, field, left, right));
                    }
                }
            }
        }
    }

    private static String mismatch(Operation.Join join, int field, ValueKind left, ValueKind right) {
        return ("cannot join the %s key '%s' on the left to the %s key '%s' on the right:"
                        + " give both one type, with `columns` or `set`")
                .formatted(
                        left.label(),
                        join.leftKey().get(field),
                        right.label(),
                        join.rightKey().get(field));
    }

    /** Checks a task's joins against all that its producers wrote, since such keys mostly go to other tasks. */
    public static void requireJoinable(VertexPlan plan, Map<String, Long> kindsByProducer) {
        for (Step step : plan.steps()) {
            if (step.operation() instanceof Operation.Join join) {
                requireJoinable(
                        step.name(),
                        join,
                        kinds(plan, step.inputs().get(0), join.leftKey(), kindsByProducer),
                        kinds(plan, step.inputs().get(1), join.rightKey(), kindsByProducer));
            }
        }
    }

    /** Follows an input back to its edges, through the steps that leave the key's values as they are. */
    private static long kinds(VertexPlan plan, Step.Input input, List<String> key, Map<String, Long> kindsByProducer) {
        Set<Step.Input> origins = new HashSet<>(Set.of(input));
        for (int i = plan.steps().size() - 1; i >= 0; i--) {
            Step step = plan.steps().get(i);
            if (origins.contains(Step.Input.step(step.name()))) {
                origins.addAll(keptInputs(step, key));
            }
        }
        return plan.inputs().stream()
                .map(Link::edge)
                .filter(edge -> edge.key().equals(key) && origins.contains(Step.Input.vertex(edge.from())))
                .mapToLong(edge -> kindsByProducer.getOrDefault(edge.from(), 0L))
                .reduce(0, (some, more) -> some | more);
    }

    private static List<Step.Input> keptInputs(Step step, List<String> key) {
        Operation operation = step.operation();
        if (operation instanceof Operation.Join join) {
            // An inner join passes on only the keys that both sides have, and those are of one kind.
            boolean fromEither =
                    join.kind() == Operation.Join.Kind.INNER && join.leftKey().equals(key);
            return fromEither ? step.inputs() : step.inputs().subList(0, 1);
        }
        boolean mayChangeKey = operation instanceof Operation.Exec
                || operation instanceof Operation.UserClass
                || operation instanceof Operation.Sql
                || (operation instanceof Operation.Explode explode && key.contains(explode.field()))
                || (operation instanceof Operation.SetFields set
                        && !Collections.disjoint(set.fields().keySet(), key));
        return mayChangeKey ? List.of() : step.inputs();
    }
}
