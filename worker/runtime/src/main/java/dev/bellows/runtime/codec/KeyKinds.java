package dev.bellows.runtime.codec;

import dev.bellows.model.graph.Operation;
import dev.bellows.runtime.row.ValueKind;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Catches a join of a string with a number, and the like, which would quietly match nothing. Such keys hash to
 * different tasks, so each producer notes the kinds that it wrote, as bits, and the join checks those of its two sides.
 */
public final class KeyKinds {
    private static final int KINDS = 5;
    private static final int FIELDS = Long.SIZE / KINDS;

    private KeyKinds() {}

    static long bit(int field, ValueKind kind) {
        long bit = switch (kind) {
            case BOOL -> 1;
            case NUMBER -> 2;
            case STRING -> 4;
            case DATE -> 8;
            case TIMESTAMP -> 16;
            case NULL, BYTES, LIST, MAP -> 0;
        };
        return field < FIELDS ? bit << (field * KINDS) : 0;
    }

    /** Why keys of these kinds cannot be joined, if they cannot. */
    public static Optional<String> mismatch(Operation.Join join, long leftKinds, long rightKinds) {
        for (int field = 0; field < join.leftKey().size(); field++) {
            for (ValueKind left : seen(leftKinds, field)) {
                for (ValueKind right : seen(rightKinds, field)) {
                    if (left != right) {
                        return Optional.of(("cannot join the %s key '%s' on the left to the %s key '%s' on the right:"
                                        + " give both one type, with `columns` or `set`")
                                .formatted(
                                        left.label(),
                                        join.leftKey().get(field),
                                        right.label(),
                                        join.rightKey().get(field)));
                    }
                }
            }
        }
        return Optional.empty();
    }

    private static List<ValueKind> seen(long kinds, int field) {
        return Arrays.stream(ValueKind.values())
                .filter(kind -> (kinds & bit(field, kind)) != 0)
                .toList();
    }
}
