package dev.bellows.runtime.expr;

import dev.bellows.model.expr.Call;
import dev.bellows.model.expr.ExpressionParser;
import dev.bellows.model.expr.Vocabulary;
import dev.bellows.runtime.row.BadRecordException;
import dev.bellows.runtime.row.Values;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns CEL's tree into terms. The manifest's checks have bounded its depth and vouched for its names. */
final class TermCompiler {
    /** The variables in scope; a variable's position is its slot. */
    private final List<String> variables = new ArrayList<>();

    private final boolean overRecord;
    private int slotCount = 1;

    TermCompiler(String variable) {
        variables.add(variable);
        overRecord = variable.equals("r");
    }

    int slotCount() {
        return slotCount;
    }

    Term compile(String source) {
        return compile(ExpressionParser.parse(source));
    }

    private Term compile(CelExpr tree) {
        return switch (tree.getKind()) {
            case CONSTANT -> constant(literal(tree.constant()));
            case IDENT ->
                isRecord(tree) ? Access.wholeRecord() : variable(tree.ident().name());
            case SELECT -> select(tree.select());
            case CALL -> call(Call.of(tree.call(), variables::contains));
            case LIST -> list(compileAll(tree.list().elements()));
            case MAP -> map(tree.map());
            case COMPREHENSION -> loop(tree.comprehension());
            case STRUCT, NOT_SET -> throw new IllegalArgumentException("expressions have no message types");
        };
    }

    private Term[] compileAll(List<CelExpr> trees) {
        Term[] terms = new Term[trees.size()];
        for (int i = 0; i < terms.length; i++) {
            terms[i] = compile(trees.get(i));
        }
        return terms;
    }

    private static Term constant(@Nullable Object value) {
        return slots -> value;
    }

    private static @Nullable Object literal(CelConstant constant) {
        return switch (constant.getKind()) {
            case NULL_VALUE -> null;
            case BOOLEAN_VALUE -> constant.booleanValue();
            case INT64_VALUE -> constant.int64Value();
            case DOUBLE_VALUE -> constant.doubleValue();
            case STRING_VALUE -> constant.stringValue();
            case BYTES_VALUE -> constant.bytesValue().toByteArray();
            default -> throw new IllegalArgumentException("expressions have no " + constant.getKind());
        };
    }

    private boolean isRecord(CelExpr tree) {
        return overRecord
                && tree.getKind() == CelExpr.ExprKind.Kind.IDENT
                && variables.lastIndexOf(tree.ident().name()) == 0;
    }

    private Term variable(String name) {
        int slot = variables.lastIndexOf(name);
        if (slot >= 0) {
            return slots -> slots[slot];
        }
        if (Vocabulary.TYPES.contains(name)) {
            return constant(name);
        }
        throw new IllegalArgumentException("unknown variable '" + name + "'");
    }

    private Term select(CelExpr.CelSelect select) {
        String name = select.field();
        if (isRecord(select.operand())) {
            return select.testOnly() ? Access.hasField(name) : Access.field(name);
        }
        Term operand = compile(select.operand());
        return select.testOnly()
                ? slots -> Access.has(operand.evaluate(slots), name)
                : slots -> Access.index(operand.evaluate(slots), name);
    }

    private Term call(Call call) {
        List<CelExpr> arguments = call.arguments();
        if (call.name().equals("_[_]")
                && isRecord(arguments.get(0))
                && arguments.get(1).getKind() == CelExpr.ExprKind.Kind.CONSTANT
                && literal(arguments.get(1).constant()) instanceof String name) {
            return Access.field(name);
        }
        Term[] terms = compileAll(arguments);
        Term operator = Operators.of(call.name(), terms);
        return operator != null ? operator : Functions.of(call.name(), call.onValue(), terms);
    }

    private static Term list(Term[] elements) {
        return slots -> Arrays.asList(Functions.evaluateAll(elements, slots));
    }

    private Term map(CelExpr.CelMap map) {
        Term[] keys =
                compileAll(map.entries().stream().map(CelExpr.CelMap.Entry::key).toList());
        Term[] values = compileAll(
                map.entries().stream().map(CelExpr.CelMap.Entry::value).toList());
        return slots -> {
            Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
            for (int i = 0; i < keys.length; i++) {
                Object key = keys[i].evaluate(slots);
                if (!(key instanceof String || key instanceof Long || key instanceof Boolean)
                        || entries.containsKey(key)) {
                    throw new BadRecordException(Values.describe(key) + " is repeated, or cannot be a map's key");
                }
                entries.put(key, values[i].evaluate(slots));
            }
            return entries;
        };
    }

    /** The macros expand to a fold. Those that build a list are run as appends, or they would take quadratic time. */
    private Term loop(CelExpr.CelComprehension loop) {
        Term range = compile(loop.iterRange());
        Term start = compile(loop.accuInit());
        int accumulator = variables.size();
        variables.add(loop.accuVar());
        variables.add(loop.iterVar());
        slotCount = Math.max(slotCount, variables.size());
        Term term = loop.accuInit().getKind() == CelExpr.ExprKind.Kind.LIST
                ? collect(range, accumulator + 1, loop.loopStep().call())
                : Loops.fold(
                        range,
                        accumulator,
                        start,
                        compile(loop.loopCondition()),
                        compile(loop.loopStep()),
                        compile(loop.result()));
        variables.subList(accumulator, variables.size()).clear();
        return term;
    }

    /** The step is {@code result + [element]}, or {@code keep ? result + [element] : result}. */
    private Term collect(Term range, int slot, CelExpr.CelCall step) {
        boolean filtered = step.args().size() == 3;
        CelExpr.CelCall append = filtered ? step.args().get(1).call() : step;
        Term keep = filtered ? compile(step.args().get(0)) : constant(true);
        return Loops.collect(
                range,
                slot,
                keep,
                compile(append.args().get(1).list().elements().get(0)));
    }
}
