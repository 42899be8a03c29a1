package dev.bellows.model.schema;

import dev.bellows.model.graph.Aggregation;
import dev.bellows.model.graph.ColumnType;
import dev.bellows.model.graph.Expression;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.schema.TableSchema.Coverage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The columns that each kind of step gives, from those that it takes. */
public final class StepColumns {
    public static final List<String> WINDOW_BOUNDS = List.of("windowStart", "windowEnd");

    /** What an Errors edge carries. */
    public static final TableSchema BAD_RECORDS = TableSchema.closed(List.of(
            Column.of("step", ScalarType.VARCHAR),
            Column.of("error", ScalarType.VARCHAR),
            Column.of("raw", ScalarType.VARCHAR)));

    private StepColumns() {}

    public static DataType declared(ColumnType type) {
        return switch (type) {
            case STRING -> ScalarType.VARCHAR;
            case INT -> ScalarType.BIGINT;
            case DOUBLE -> ScalarType.DOUBLE;
            case BOOL -> ScalarType.BOOLEAN;
            case DECIMAL -> DataType.Decimal.measured(0, 0);
            case DATE -> ScalarType.DATE;
            case TIMESTAMP -> ScalarType.INSTANT;
        };
    }

    public static TableSchema of(Operation.Generate generate) {
        return withFields(TableSchema.closed(List.of()), generate.fields());
    }

    public static TableSchema of(Operation.SetFields set, TableSchema input) {
        return withFields(input, set.fields());
    }

    private static TableSchema withFields(TableSchema input, Map<String, Expression> fields) {
        TableSchema output = input;
        for (Map.Entry<String, Expression> field : fields.entrySet()) {
            output = output.with(Column.of(field.getKey(), ExpressionTypes.of(field.getValue(), input)));
        }
        return output;
    }

    public static TableSchema of(Operation.Select select, TableSchema input) {
        return TableSchema.closed(named(select.fields(), input));
    }

    public static TableSchema of(Operation.Explode explode, TableSchema input) {
        DataType element = ExpressionTypes.of(explode.from(), input) instanceof DataType.ListOf list
                ? list.element()
                : ScalarType.NULL;
        return input.with(Column.of(explode.field(), element));
    }

    /** The fields by which an aggregate groups: its key, then the bounds of its window. */
    public static List<Column> groupColumns(Operation.Aggregate aggregate, TableSchema input) {
        List<Column> columns = new ArrayList<>(named(aggregate.key(), input));
        if (aggregate.window() != null) {
            columns.removeIf(column -> WINDOW_BOUNDS.contains(column.name()));
            WINDOW_BOUNDS.forEach(bound -> columns.add(Column.of(bound, ScalarType.INSTANT)));
        }
        return columns;
    }

    public static TableSchema of(Operation.Aggregate aggregate, TableSchema input) {
        List<Column> columns = groupColumns(aggregate, input);
        aggregate.fields().forEach((name, aggregation) -> {
            Expression argument = aggregation.argument();
            DataType type = argument == null ? ScalarType.NULL : ExpressionTypes.of(argument, input);
            columns.add(Column.of(name, resultOf(aggregation.kind(), type)));
        });
        return TableSchema.closed(columns);
    }

    public static DataType resultOf(Aggregation.Kind kind, DataType argument) {
        if (kind == Aggregation.Kind.COUNT) {
            return ScalarType.BIGINT;
        }
        if (kind == Aggregation.Kind.MIN || kind == Aggregation.Kind.MAX) {
            return argument;
        }
        if (ScalarType.fitsLong(argument)) {
            return kind == Aggregation.Kind.SUM ? ScalarType.BIGINT : ScalarType.DOUBLE;
        }
        if (argument instanceof DataType.Decimal decimal) {
            return DataType.Decimal.measured(0, decimal.scale());
        }
        return ScalarType.isFloating(argument) ? ScalarType.DOUBLE : ScalarType.NULL;
    }

    /**
     * The right columns that a join keeps, by their own names. A right key field only repeats the left one, so it is
     * left out where the two have one name or its own is taken.
     */
    public static List<Column> keptOfRight(Operation.Join join, TableSchema left, TableSchema right) {
        return right.columns().stream()
                .filter(column -> {
                    int inKey = join.rightKey().indexOf(column.name());
                    boolean isTaken = left.indexOf(join.rightPrefix() + column.name()) >= 0;
                    return inKey < 0 || !(isTaken || join.leftKey().get(inKey).equals(column.name()));
                })
                .toList();
    }

    public static TableSchema of(Operation.Join join, TableSchema left, TableSchema right) {
        List<Column> columns = new ArrayList<>(left.columns());
        for (Column column : keptOfRight(join, left, right)) {
            boolean optional = column.optional() || join.kind() == Operation.Join.Kind.LEFT;
            columns.add(new Column(join.rightPrefix() + column.name(), column.type(), optional));
        }
        boolean isUnseen = left.coverage() == Coverage.UNSEEN
                || (right.coverage() == Coverage.UNSEEN && join.kind() == Operation.Join.Kind.INNER);
        Coverage open = isUnseen ? Coverage.UNSEEN : Coverage.OPEN;
        return new TableSchema(columns, left.isClosed() && right.isClosed() ? Coverage.CLOSED : open);
    }

    private static List<Column> named(List<String> names, TableSchema input) {
        return names.stream().map(name -> Column.of(name, input.typeOf(name))).toList();
    }
}
