package dev.bellows.runtime.step;

import dev.bellows.model.graph.Operation;
import dev.bellows.runtime.exec.Operator;
import dev.bellows.runtime.exec.Output;
import dev.bellows.runtime.expr.Formula;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.SchemaCache;
import java.util.List;
import org.jspecify.annotations.Nullable;

final class SetStep implements Operator {
    private final List<Formula> formulas;
    private final SchemaCache<FieldPositions> widenings;

    SetStep(Operation.SetFields set) {
        formulas = set.fields().values().stream().map(Formula::overRecord).toList();
        widenings = FieldPositions.by(List.copyOf(set.fields().keySet()));
    }

    @Override
    public void accept(int input, Row row, Output out) {
        FieldPositions widening = widenings.get(row.schema());
        @Nullable Object[] values = row.copyValues(widening.schema.size());
        for (int i = 0; i < formulas.size(); i++) {
            values[widening.positions[i]] = formulas.get(i).evaluate(row);
        }
        out.emit(new Row(widening.schema, values));
    }
}
