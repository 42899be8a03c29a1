package dev.bellows.runtime.batch;

import dev.bellows.model.graph.Aggregation;
import dev.bellows.model.graph.Expression;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.schema.Column;
import dev.bellows.model.schema.DataType;
import dev.bellows.model.schema.ExpressionTypes;
import dev.bellows.model.schema.ScalarType;
import dev.bellows.model.schema.StepColumns;
import dev.bellows.model.schema.TableSchema;
import dev.bellows.runtime.batch.CelToSql.Translation;
import dev.bellows.runtime.batch.PartialAggregates.Part;
import dev.bellows.runtime.exec.Operator;
import dev.bellows.runtime.exec.Output;
import dev.bellows.runtime.keyed.aggregate.Aggregates;
import dev.bellows.runtime.row.BadRecordException;
import dev.bellows.runtime.row.Field;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.RowCursor;
import dev.bellows.runtime.row.Schema;
import dev.bellows.runtime.row.Values;
import dev.bellows.runtime.table.Table;
import dev.bellows.runtime.table.TableBuilder;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What an aggregate needs of each record: the fields of its group, then each argument in the column of its {@link
 * Part}. The numbers of a sum go to a column for each kind, so none has to be widened.
 */
final class AggregateArguments implements Operator {
    static final int DECIMAL_SCALE = 18;

    private final List<Aggregation> aggregations;
    private final Aggregates arguments;
    private final Field[] key;
    private final @Nullable BatchWindows windows;
    private final Schema schema;

    private AggregateArguments(Operation.Aggregate aggregate, TableSchema output) {
        List<String> group = groupFields(aggregate);
        this.aggregations = List.copyOf(aggregate.fields().values());
        this.arguments = new Aggregates(aggregate.fields());
        this.windows = aggregate.window() == null ? null : new BatchWindows(aggregate.window());
        this.key = Field.all(group.subList(0, group.size() - (windows == null ? 0 : StepColumns.WINDOW_BOUNDS.size())));
        this.schema = Schema.of(output.names());
    }

    static List<String> groupFields(Operation.Aggregate aggregate) {
        return TableSchema.closed(StepColumns.groupColumns(aggregate, TableSchema.UNSEEN))
                .names();
    }

    /** {@code place} tells this input from the aggregate's others. */
    static Table of(TaskContext task, String step, String place, Operation.Aggregate aggregate, Records input) {
        if (input.form() == Records.Form.ROWS
                || inSql(aggregate, Table.empty(input.known())).isEmpty()) {
            return onRows(task, step, aggregate, input.known(), input.rows());
        }
        Table table = input.table();
        return inSql(aggregate, table)
                .orElseGet(() -> onRows(task, step, aggregate, table.schema(), task.rowsOf(place, table)));
    }

    private static Optional<Table> inSql(Operation.Aggregate aggregate, Table input) {
        if (aggregate.window() != null || !input.schema().names().containsAll(aggregate.key())) {
            return Optional.empty();
        }
        List<Column> columns = new ArrayList<>(StepColumns.groupColumns(aggregate, input.schema()));
        List<String> values =
                new ArrayList<>(aggregate.key().stream().map(input::column).toList());
        int field = 0;
        for (Aggregation aggregation : aggregate.fields().values()) {
            Expression argument = aggregation.argument();
            if (argument != null) {
                Translation value = CelToSql.value(argument, input.schema()).orElse(null);
                if (value == null || value.mayFail() || (adds(aggregation) && summedIn(value.type()) == null)) {
                    return Optional.empty();
                }
                for (Part part : partsOf(aggregation)) {
                    if (!isSummed(part) || part == summedIn(value.type())) {
                        columns.add(Column.of(part.of(field), value.type()));
                        values.add(value.sql());
                    }
                }
            }
            field++;
        }
        return Optional.of(input.project(TableSchema.closed(columns), values::get));
    }

    private static Table onRows(
            TaskContext task, String step, Operation.Aggregate aggregate, TableSchema input, RowCursor rows) {
        List<Column> columns = new ArrayList<>(StepColumns.groupColumns(aggregate, input));
        int field = 0;
        for (Aggregation aggregation : aggregate.fields().values()) {
            Expression argument = aggregation.argument();
            DataType type = argument == null ? ScalarType.NULL : ExpressionTypes.of(argument, input);
            for (Part part : argument == null ? List.<Part>of() : partsOf(aggregation)) {
                boolean hasOwnType = part == Part.MIN || part == Part.MAX || part == summedIn(type);
                columns.add(Column.of(part.of(field), hasOwnType ? type : ScalarType.NULL));
            }
            field++;
        }
        TableSchema output = TableSchema.closed(columns);
        return TableBuilder.of(
                task.database(), output, task.apply(step, new AggregateArguments(aggregate, output), rows));
    }

    private static List<Part> partsOf(Aggregation aggregation) {
        return switch (aggregation.kind()) {
            case COUNT -> List.of(Part.COUNT);
            case MIN -> List.of(Part.MIN);
            case MAX -> List.of(Part.MAX);
            case SUM -> List.of(Part.INTS, Part.DOUBLES, Part.DECIMALS, Part.DECIMAL_TAILS);
            case AVG -> List.of(Part.INTS, Part.DOUBLES, Part.DECIMALS, Part.DECIMAL_TAILS, Part.COUNT);
        };
    }

    private static boolean adds(Aggregation aggregation) {
        return partsOf(aggregation).contains(Part.INTS);
    }

    private static boolean isSummed(Part part) {
        return part != Part.COUNT && part != Part.MIN && part != Part.MAX;
    }

    /** Null if only each value can tell. */
    private static @Nullable Part summedIn(DataType type) {
        if (type instanceof DataType.Decimal decimal) {
            return decimal.scale() <= DECIMAL_SCALE ? Part.DECIMALS : null;
        }
        return ScalarType.fitsLong(type) ? Part.INTS : ScalarType.isFloating(type) ? Part.DOUBLES : null;
    }

    @Override
    public void accept(int input, Row row, Output out) {
        @Nullable Object[] values = new Object[schema.size()];
        int next = 0;
        for (Field field : key) {
            values[next++] = field.of(row);
        }
        int bounds = next;
        next += windows == null ? 0 : StepColumns.WINDOW_BOUNDS.size();
        @Nullable Object[] evaluated = arguments.argumentsOf(row);
        for (int i = 0; i < evaluated.length; i++) {
            if (aggregations.get(i).argument() != null) {
                for (Part part : partsOf(aggregations.get(i))) {
                    values[next++] = shareOf(part, evaluated[i]);
                }
            }
        }
        if (windows == null) {
            out.emit(new Row(schema, values));
            return;
        }
        for (Instant start : windows.startsOf(row)) {
            @Nullable Object[] inWindow = values.clone();
            inWindow[bounds] = start;
            inWindow[bounds + 1] = windows.endOf(start);
            out.emit(new Row(schema, inWindow));
        }
    }

    private static @Nullable Object shareOf(Part part, @Nullable Object value) {
        if (value == null || !isSummed(part)) {
            return part == Part.COUNT && value != null ? (Object) true : value;
        }
        if (!(value instanceof BigDecimal decimal)) {
            return part == (value instanceof Long ? Part.INTS : Part.DOUBLES) ? value : null;
        }
        if (decimal.scale() > DECIMAL_SCALE + 30 || decimal.precision() - decimal.scale() > 20) {
            throw new BadRecordException("cannot add up " + Values.describe(decimal)
                    + ": the limit is 20 digits before the point and 48 after it");
        }
        boolean hasTail = decimal.scale() > DECIMAL_SCALE;
        BigDecimal head = hasTail ? decimal.setScale(DECIMAL_SCALE, RoundingMode.DOWN) : decimal;
        if (part == Part.DECIMAL_TAILS) {
            return hasTail ? decimal.subtract(head).movePointRight(DECIMAL_SCALE) : null;
        }
        return part == Part.DECIMALS ? head : null;
    }
}
