package dev.bellows.model.step;

import dev.bellows.model.graph.Operation;
import dev.bellows.model.schema.ColumnChecks;
import dev.bellows.model.schema.TableSchema;
import java.util.List;

record FilterFacts(Operation.Filter filter) implements StepFacts {
    @Override
    public Kind kind() {
        return Kind.PER_RECORD;
    }

    @Override
    public List<String> problems(List<TableSchema> inputs) {
        return ColumnChecks.unknownIn(List.of(filter.condition()), inputs.get(0));
    }

    @Override
    public NeededFields needed(int input, NeededFields ofOutput) {
        return ofOutput.plus(filter.condition());
    }
}
