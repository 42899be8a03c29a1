package dev.bellows.runtime.step;

import dev.bellows.model.graph.Operation;
import dev.bellows.runtime.exec.Operator;
import dev.bellows.runtime.exec.Output;
import dev.bellows.runtime.expr.Condition;
import dev.bellows.runtime.row.Row;

final class FilterStep implements Operator {
    private final Condition condition;

    FilterStep(Operation.Filter filter) {
        condition = new Condition(filter.condition());
    }

    @Override
    public void accept(int input, Row row, Output out) {
        if (condition.test(row)) {
            out.emit(row);
        }
    }
}
