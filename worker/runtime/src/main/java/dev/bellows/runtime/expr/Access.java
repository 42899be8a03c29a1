package dev.bellows.runtime.expr;

import dev.bellows.runtime.row.BadRecordException;
import dev.bellows.runtime.row.Field;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.Values;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Fields and elements. A missing field is null, and so is any field of null. */
final class Access {
    private Access() {}

    static Term field(String name) {
        var field = new Field(name);
        return slots -> field.of(record(slots));
    }

    static Term hasField(String name) {
        return slots -> record(slots).schema().indexOf(name) >= 0;
    }

    static Term wholeRecord(Cost cost) {
        return slots -> {
            cost.spend(2L * Cost.STEP * record(slots).size());
            return record(slots).toMap();
        };
    }

    private static Row record(@Nullable Object[] slots) {
        return (Row) Objects.requireNonNull(slots[0]);
    }

    static boolean has(@Nullable Object container, String name) {
        if (container instanceof Map<?, ?> map) {
            return map.containsKey(name);
        } else if (container == null) {
            return false;
        }
        throw new BadRecordException(Values.describe(container) + " has no fields");
    }

    static @Nullable Object index(@Nullable Object container, @Nullable Object key) {
        if (container == null) {
            return null;
        } else if (container instanceof Map<?, ?> map) {
            return key == null ? null : map.get(asKey(key));
        } else if (container instanceof List<?> list && key != null && asKey(key) instanceof Long position) {
            if (position < 0 || position >= list.size()) {
                throw new BadRecordException("a list of %d has no element %d".formatted(list.size(), position));
            }
            return list.get(position.intValue());
        }
        throw new BadRecordException("cannot look up " + Values.describe(key) + " in " + Values.describe(container));
    }

    /** {@link #index}, at the cost of hashing the key and of cutting a piece. */
    static @Nullable Object index(@Nullable Object container, @Nullable Object key, Cost cost) {
        Object element = index(container, cost.read(key));
        return container instanceof Pieces ? cost.read(element) : element;
    }

    static boolean contains(@Nullable Object container, @Nullable Object wanted, Cost cost) {
        if (container instanceof Map<?, ?> map) {
            cost.read(wanted);
            return wanted != null && map.containsKey(asKey(wanted));
        } else if (container instanceof List<?> list) {
            for (Object element : list) {
                cost.spend(Cost.STEP);
                if (Comparisons.equal(element, wanted, cost)) {
                    return true;
                }
            }
            return false;
        }
        throw Operators.unsupported(wanted, "in", container);
    }

    private static Object asKey(Object key) {
        if (key instanceof Double number && Values.isWhole(number)) {
            return number.longValue();
        }
        return key;
    }
}
