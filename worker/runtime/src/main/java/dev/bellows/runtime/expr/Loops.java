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
    private Loops() {}

    /** The element's slot follows the accumulator's. As in CEL, an element that settles the answer outweighs an error. */
    static Term fold(Term range, int accumulator, Term start, Term goOn, Term step, Term result) {
        return slots -> {
            Collection<?> elements = elements(range.evaluate(slots));
            slots[accumulator] = start.evaluate(slots);
            BadRecordException error = null;
            for (Object element : elements) {
                slots[accumulator + 1] = element;
                try {
                    slots[accumulator] = step.evaluate(slots);
                } catch (BadRecordException e) {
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

    static Term collect(Term range, int slot, Term keep, Term transform) {
        return slots -> {
            List<@Nullable Object> collected = new ArrayList<>();
            for (Object element : elements(range.evaluate(slots))) {
                slots[slot] = element;
                if (Operators.truth(keep.evaluate(slots))) {
                    collected.add(transform.evaluate(slots));
                }
            }
            return collected;
        };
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
