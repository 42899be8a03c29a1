package dev.bellows.runtime.expr;

import dev.bellows.runtime.row.BadRecordException;
import dev.bellows.runtime.row.Values;
import org.jspecify.annotations.Nullable;

/** CEL's operators, under the names that its parser gives them. */
final class Operators {
    private Operators() {}

    /** Null if the name is not an operator's. */
    static @Nullable Term of(String name, Term[] operands, Cost cost) {
        Term a = operands[0];
        Term b = operands[operands.length > 1 ? 1 : 0];
        return switch (name) {
            case "_+_" -> slots -> Arithmetic.add(cost.read(a.evaluate(slots)), cost.read(b.evaluate(slots)), cost);
            case "_-_" -> slots -> Arithmetic.subtract(cost.read(a.evaluate(slots)), cost.read(b.evaluate(slots)));
            case "_*_" -> slots -> Arithmetic.TIMES.apply(cost.read(a.evaluate(slots)), cost.read(b.evaluate(slots)));
            case "_/_" -> slots -> Arithmetic.DIVIDE.apply(cost.read(a.evaluate(slots)), cost.read(b.evaluate(slots)));
            case "_%_" ->
                slots -> Arithmetic.REMAINDER.apply(cost.read(a.evaluate(slots)), cost.read(b.evaluate(slots)));
            case "-_" -> slots -> Arithmetic.negate(cost.read(a.evaluate(slots)));
            case "_==_" -> slots -> Comparisons.equal(a.evaluate(slots), b.evaluate(slots), cost);
            case "_!=_" -> slots -> !Comparisons.equal(a.evaluate(slots), b.evaluate(slots), cost);
            case "_<_" ->
                slots -> Comparisons.order(cost.read(a.evaluate(slots)), "<", cost.read(b.evaluate(slots))) < 0;
            case "_<=_" ->
                slots -> Comparisons.order(cost.read(a.evaluate(slots)), "<=", cost.read(b.evaluate(slots))) <= 0;
            case "_>_" ->
                slots -> Comparisons.order(cost.read(a.evaluate(slots)), ">", cost.read(b.evaluate(slots))) > 0;
            case "_>=_" ->
                slots -> Comparisons.order(cost.read(a.evaluate(slots)), ">=", cost.read(b.evaluate(slots))) >= 0;
            case "!_" -> slots -> !truth(a.evaluate(slots));
            case "_&&_" -> logical(a, b, false, cost);
            case "_||_" -> logical(a, b, true, cost);
            case "_?_:_" -> slots -> (truth(a.evaluate(slots)) ? b : operands[2]).evaluate(slots);
            case "_[_]" -> slots -> Access.index(a.evaluate(slots), b.evaluate(slots), cost);
            case "@in" -> slots -> Access.contains(b.evaluate(slots), a.evaluate(slots), cost);
            case "@not_strictly_false" -> a;
            default -> null;
        };
    }

    /** As in CEL, either side may settle the answer, even when the other is an error. */
    private static Term logical(Term left, Term right, boolean settles, Cost cost) {
        return slots -> {
            try {
                if (truth(left.evaluate(slots)) == settles) {
                    return settles;
                }
            } catch (BadRecordException e) {
                cost.spend(Cost.ERROR);
                if (truth(right.evaluate(slots)) == settles) {
                    return settles;
                }
                throw e;
            }
            return truth(right.evaluate(slots));
        };
    }

    static boolean truth(@Nullable Object value) {
        if (value instanceof Boolean answer) {
            return answer;
        }
        throw new BadRecordException(Values.describe(value) + " is not true or false");
    }

    static BadRecordException unsupported(@Nullable Object left, String operator, @Nullable Object right) {
        return new BadRecordException(
                "cannot work out " + Values.describe(left) + " " + operator + " " + Values.describe(right));
    }
}
