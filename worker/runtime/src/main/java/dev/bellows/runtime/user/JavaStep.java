package dev.bellows.runtime.user;

import dev.bellows.model.graph.Operation;
import dev.bellows.runtime.exec.Operator;
import dev.bellows.runtime.exec.Output;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.RowCursor;
import dev.bellows.runtime.row.Values;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@code java} step in a batch. Its records come grouped by key, so it holds one key's state at a time. */
public final class JavaStep implements Operator {
    private final UserStep user;
    private final List<String> key;
    private Map<String, ?> state = Map.of();
    private @Nullable Row lastOfKey;

    public JavaStep(String step, Operation.UserClass operation, UserCode code) {
        user = new UserStep(step, operation, code);
        key = operation.key();
    }

    @Override
    public void accept(int input, Row row, Output out) {
        // Both calls wait their turn as cursors, so that a rejection in one does not take the other's records with it.
        if (lastOfKey != null && !sameKey(lastOfKey, row)) {
            finish(out);
        }
        lastOfKey = key.isEmpty() ? null : row;
        out.emitAll(RowCursor.later(() -> {
            UserStep.Outcome outcome = user.process(row, state);
            state = outcome.state();
            return outcome.emitted();
        }));
    }

    private boolean sameKey(Row one, Row other) {
        return key.stream().allMatch(name -> Values.compare(one.get(name), other.get(name)) == 0);
    }

    @Override
    public void finish(Output out) {
        Row last = lastOfKey;
        if (last != null) {
            out.emitAll(RowCursor.later(() -> {
                Map<String, ?> finalState = state;
                state = Map.of();
                return user.finishKey(last, finalState).emitted();
            }));
        }
    }

    @Override
    public void close() {
        user.close();
    }
}
