package dev.bellows.runtime.expr;

import dev.bellows.model.graph.Expression;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.Values;

/** An expression over a record that must be true or false. */
public final class Condition {
    private final Formula formula;

    public Condition(Expression expression) {
        formula = Formula.overRecord(expression);
    }

    public boolean test(Row row) {
        Object value = formula.evaluate(row);
        if (value instanceof Boolean answer) {
            return answer;
        }
        throw formula.failure("gives " + Values.describe(value) + ", not true or false");
    }
}
