package dev.bellows.runtime.step;

import dev.bellows.model.graph.Operation;
import dev.bellows.runtime.exec.Operator;
import dev.bellows.runtime.exec.Output;
import dev.bellows.runtime.expr.Formula;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.SchemaCache;
import dev.bellows.runtime.row.Values;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

final class ExplodeStep implements Operator {
    private final Formula from;
    private final SchemaCache<FieldPositions> widenings;

    ExplodeStep(Operation.Explode explode) {
        from = Formula.overRecord(explode.from());
        widenings = FieldPositions.by(List.of(explode.field()));
    }

    @Override
    public void accept(int input, Row row, Output out) {
        Object value = from.evaluate(row);
        if (value instanceof List<?> list) {
            FieldPositions widening = widenings.get(row.schema());
            Iterator<?> elements = list.iterator();
            out.emitAll(() -> elements.hasNext() ? with(row, widening, elements.next()) : null);
        } else if (value != null) {
            throw from.failure("gives " + Values.describe(value) + ", not a list");
        }
    }

    private static Row with(Row row, FieldPositions widening, @Nullable Object element) {
        @Nullable Object[] values = row.copyValues(widening.schema.size());
        values[widening.positions[0]] = element;
        return new Row(widening.schema, values);
    }
}
