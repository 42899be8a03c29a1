package dev.bellows.runtime.expr;

import dev.bellows.runtime.row.BadRecordException;
import dev.bellows.runtime.row.Values;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The macros {@code all}, {@code exists}, {@code exists_one}, {@code map} and {@code filter}. */
final class Loops {
    private final Cost cost;
    private final long workPerElement;

    /** Each element costs as many steps as the loop's body has terms, whether or not all are evaluated. */
    Loops(Cost cost, int bodyTerms) {
        this.cost = cost;
        this.workPerElement = (long) bodyTerms * Cost.STEP;
    }

    /** The element's slot follows the accumulator's. As in CEL, an element that settles the answer outweighs an error. */
    Term fold(Term range, int accumulator, Term start, Term goOn, Term step, Term result) {
        return slots -> {
            Collection<?> elements = elements(range.evaluate(slots));
            slots[accumulator] = start.evaluate(slots);
            BadRecordException error = null;
            for (Object element : elements) {
                slots[accumulator + 1] = visit(element, elements);
                try {
                    slots[accumulator] = step.evaluate(slots);
                } catch (BadRecordException e) {
                    cost.spend(Cost.ERROR);
                    error = e;
                }
                if (!Operators.truth(goOn.evaluate(slots))) {
                    return result.evaluate(slots);
                }
            }
            if (error != null) {
                throw error;
            }
            return result.evaluate(slots);
        };
    }

    Term collect(Term range, int slot, Term keep, Term transform) {
        return slots -> {
            List<@Nullable Object> collected = new ArrayList<>();
            Collection<?> elements = elements(range.evaluate(slots));
            long bytes = 0;
            for (Object element : elements) {
                slots[slot] = visit(element, elements);
                if (Operators.truth(keep.evaluate(slots))) {
                    Object value = transform.evaluate(slots);
                    bytes = cost.hold(bytes, value);
                    collected.add(value);
                }
            }
            return collected;
        };
    }

    private @Nullable Object visit(@Nullable Object element, Collection<?> elements) {
        cost.spend(workPerElement);
        return elements instanceof Pieces ? cost.read(element) : element;
    }

    private static Collection<?> elements(@Nullable Object range) {
        if (range instanceof List<?> list) {
            return list;
        } else if (range instanceof Map<?, ?> map) {
            return map.keySet();
        }
        throw new BadRecordException("cannot go through " + Values.describe(range));
    }
}
