package dev.bellows.model.routing;

import dev.bellows.model.graph.Edge;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * One input of a keyed step whose records have passed an {@code exec}, {@code java} or {@code sql} step since their
 * Hash edge. Only the records can tell whether that step kept the key, so the task must look at each.
 *
 * @param input the position among the step's inputs
 * @param userStep the last step before it that may have changed the key
 */
public record KeyCheck(String step, int input, List<String> key, String userStep) {
    public KeyCheck {
        key = List.copyOf(key);
    }

    public static List<KeyCheck> allIn(RoutedVertex vertex) {
        if (vertex.inputs().stream().noneMatch(edge -> edge.routing() == Edge.Routing.HASH)) {
            return List.of();
        }
        Replication replication = Replication.of(vertex);
        Map<Step.Input, String> userStepBehind = new HashMap<>();
        List<KeyCheck> checks = new ArrayList<>();
        for (Step step : vertex.steps()) {
            String latest = null;
            for (int input = 0; input < step.inputs().size(); input++) {
                String userStep = userStepBehind.get(step.inputs().get(input));
                if (userStep != null) {
                    latest = userStep;
                    List<String> key = keyToOwn(step, input, replication);
                    if (!key.isEmpty()) {
                        checks.add(new KeyCheck(step.name(), input, key, userStep));
                    }
                }
            }
            boolean isUserStep = RoutedVertex.runsProgram(step) || step.operation() instanceof Operation.Sql;
            if ((isUserStep || latest != null) && !replication.covers(step)) {
                userStepBehind.put(
                        Step.Input.step(step.name()), isUserStep ? step.name() : Objects.requireNonNull(latest));
            }
        }
        return checks;
    }

    /** The key of which the step must see all records or none. Empty if any task can take any record. */
    private static List<String> keyToOwn(Step step, int input, Replication replication) {
        Operation operation = step.operation();
        if (operation instanceof Operation.Join join && step.inputs().stream().noneMatch(replication::covers)) {
            return input == 0 ? join.leftKey() : join.rightKey();
        }
        return operation instanceof Operation.Aggregate aggregate ? aggregate.key() : operation.groupingKey();
    }
}
