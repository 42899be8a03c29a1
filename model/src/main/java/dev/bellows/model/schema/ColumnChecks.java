package dev.bellows.model.schema;

import dev.bellows.model.Suggestions;
import dev.bellows.model.expr.RecordFields;
import dev.bellows.model.graph.Aggregation;
import dev.bellows.model.graph.Edge;
import dev.bellows.model.graph.Expression;
import dev.bellows.model.graph.Operation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** What a schema has against a step or an edge. Each answer is a message for the user, or empty if all is well. */
public final class ColumnChecks {
    private ColumnChecks() {}

    /** For any step but a join. {@code input} has the columns of all its inputs. */
    public static Optional<String> problem(Operation operation, TableSchema input) {
        if (operation instanceof Operation.Filter filter) {
            return unknownIn(List.of(filter.condition()), input);
        }
        if (operation instanceof Operation.SetFields set) {
            return unknownIn(set.fields().values(), input);
        }
        if (operation instanceof Operation.Select select) {
            return unknown("select", select.fields(), input);
        }
        if (operation instanceof Operation.Explode explode) {
            return unknownIn(List.of(explode.from()), input);
        }
        if (operation instanceof Operation.Aggregate aggregate) {
            return problem(aggregate, input);
        }
        if (operation instanceof Operation.WriteFiles write) {
            return unknown("partitionBy", write.partitionBy(), input);
        }
        return operation instanceof Operation.WriteTopic write ? unknown("key", write.key(), input) : Optional.empty();
    }

    private static Optional<String> problem(Operation.Aggregate aggregate, TableSchema input) {
        List<String> timeField = new ArrayList<>();
        if (aggregate.window() != null && aggregate.window().timeField() != null) {
            timeField.add(aggregate.window().timeField());
        }
        Optional<String> problem =
                unknown("the key", aggregate.key(), input).or(() -> unknown("timeField", timeField, input));
        for (Aggregation aggregation : aggregate.fields().values()) {
            Expression argument = aggregation.argument();
            if (argument != null) {
                problem = problem.or(() -> unknownIn(List.of(argument), input));
                if (aggregation.kind() == Aggregation.Kind.MIN || aggregation.kind() == Aggregation.Kind.MAX) {
                    problem = problem.or(
                            () -> unordered("`" + argument.source() + "`", ExpressionTypes.of(argument, input)));
                }
            }
        }
        return problem;
    }

    public static Optional<String> problem(Operation.Join join, TableSchema left, TableSchema right) {
        return unknown("the left key", join.leftKey(), left)
                .or(() -> unknown("the right key", join.rightKey(), right))
                .or(() -> IntStream.range(0, join.leftKey().size())
                        .boxed()
                        .flatMap(field -> unmatchable(join, field, left, right).stream())
                        .findFirst())
                .or(() -> StepColumns.keptOfRight(join, left, right).stream()
                        .map(column -> join.rightPrefix() + column.name())
                        .filter(name -> left.indexOf(name) >= 0)
                        .findFirst()
                        .map(name -> "both sides have a field named '" + name
                                + "': choose a rightPrefix that tells them apart"));
    }

    private static Optional<String> unmatchable(Operation.Join join, int field, TableSchema left, TableSchema right) {
        String leftName = join.leftKey().get(field);
        String rightName = join.rightKey().get(field);
        TypeFamily one = left.typeOf(leftName).family();
        TypeFamily other = right.typeOf(rightName).family();
        boolean canMatch = one == TypeFamily.NULL
                || other == TypeFamily.NULL
                || (one == other
                        && !Widening.of(left.typeOf(leftName), right.typeOf(rightName))
                                .anyLeaf(leaf -> leaf == ScalarType.IRREGULAR)
                        && one != TypeFamily.MIXED);
        return canMatch
                ? Optional.empty()
                : Optional.of(
                        "cannot join the %s key '%s' on the left to the %s key '%s' on the right: give both one type, with `columns` or `set`"
                                .formatted(one.label(), leftName, other.label(), rightName));
    }

    /** {@code records} are those that the producer offers to the edge. */
    public static Optional<String> problem(Edge edge, TableSchema records) {
        String of = " of the edge to " + edge.to();
        Expression when = edge.when();
        return unknownIn(when == null ? List.of() : List.of(when), records)
                .or(() -> unknown("the key" + of, edge.key(), records))
                .or(() -> unknown("the sortBy" + of, edge.sortBy(), records))
                .or(() -> edge.sortBy().stream()
                        .flatMap(name -> unordered("sortBy '" + name + "'", records.typeOf(name)).stream())
                        .findFirst());
    }

    /** For what is grouped or sorted. {@code what} names it for the user. */
    public static Optional<String> incomparable(String what, DataType type) {
        return type.anyLeaf(leaf -> leaf == ScalarType.IRREGULAR)
                ? Optional.of(what + " holds values of kinds that cannot be compared, such as dates and strings:"
                        + " give it one type, with `columns` or `set`")
                : Optional.empty();
    }

    private static Optional<String> unordered(String what, DataType type) {
        return type == ScalarType.NUMBERS_AS_TEXT
                ? Optional.of(what + " is an undeclared CSV column that holds numbers, and as text 9 comes after 100:"
                        + " declare it under `columns` as Int, Double or Decimal, or as String to keep that order")
                : Optional.empty();
    }

    private static Optional<String> unknownIn(Collection<Expression> expressions, TableSchema input) {
        return !input.isClosed()
                ? Optional.empty()
                : expressions.stream()
                        .flatMap(
                                each -> unknown("`" + each.source() + "`", RecordFields.required(each), input).stream())
                        .findFirst();
    }

    private static Optional<String> unknown(String user, Collection<String> names, TableSchema input) {
        return names.stream()
                .filter(name -> input.isClosed() && input.indexOf(name) < 0)
                .findFirst()
                .map(name -> "%s names '%s', which the records lack%s"
                        .formatted(user, name, Suggestions.hint(name, input.names())));
    }
}
