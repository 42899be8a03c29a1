package dev.bellows.runtime.user;

import dev.bellows.model.graph.Operation;
import dev.bellows.runtime.exec.Operator;
import dev.bellows.runtime.exec.Output;
import dev.bellows.runtime.row.Field;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.RowCursor;
import dev.bellows.runtime.row.Values;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@code java} step in a batch. Its records come grouped by key, so it holds one key's state at a time. */
public final class JavaStep implements Operator {
    private final UserStep user;
    private final Field[] keyFields;
    private Map<String, ?> state = Map.of();
    /** Of the current key's records, the one whose spelling of it {@code finishKey} is given. */
    private @Nullable Row widestOfKey;

    public JavaStep(String step, Operation.UserClass operation, UserCode code) {
        user = new UserStep(step, operation, code);
        keyFields = Field.all(operation.key());
    }

    @Override
    public void accept(int input, Row row, Output out) {
        // Both calls wait their turn as cursors, so that a rejection in one does not take the other's records with it.
        if (widestOfKey != null && !sameKey(widestOfKey, row)) {
            finish(out);
            widestOfKey = null;
        }
        if (keyFields.length > 0
                && (widestOfKey == null || Values.compareSpellings(keyOf(row), keyOf(widestOfKey)) > 0)) {
            widestOfKey = row;
        }
        out.emitAll(RowCursor.later(() -> {
            UserStep.Outcome outcome = user.process(row, state);
            state = outcome.state();
            return outcome.emitted();
        }));
    }

    private List<@Nullable Object> keyOf(Row row) {
        return Arrays.asList(Field.valuesOf(keyFields, row));
    }

    private boolean sameKey(Row one, Row other) {
        return Values.compareLists(keyOf(one), keyOf(other)) == 0;
    }

    @Override
    public void finish(Output out) {
        Row widest = widestOfKey;
        if (widest != null) {
            out.emitAll(RowCursor.later(() -> {
                Map<String, ?> finalState = state;
                state = Map.of();
                return user.finishKey(widest, finalState).emitted();
            }));
        }
    }

    @Override
    public void close() {
        user.close();
    }
}
