package dev.bellows.runtime.keyed;

import dev.bellows.runtime.exec.Operator;
import dev.bellows.runtime.exec.Output;
import dev.bellows.runtime.row.BadRecordException;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.RowCursor;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives an operator its records grouped by key, and within a key in the order in which they came. */
public final class Grouped implements Operator {
    private final Operator inner;
    private final ExternalSort sort;

    public Grouped(List<String> key, Operator inner, Workspace workspace) {
        this.inner = inner;
        this.sort = new ExternalSort(key, workspace);
    }

    @Override
    public void accept(int input, Row row, Output out) {
        sort.add(row);
    }

    @Override
    public void finish(Output out) {
        out.emitAll(RowCursor.concat(new Feeder(sort.sorted(), out)));
    }

    /** Calls the operator whenever all that it last emitted has been passed on, as the executor would. */
    private final class Feeder implements Supplier<@Nullable RowCursor>, Output {
        private final RowCursor sorted;
        private final Output out;
        private final ArrayDeque<RowCursor> emitted = new ArrayDeque<>();
        private boolean finished;

        Feeder(RowCursor sorted, Output out) {
            this.sorted = sorted;
            this.out = out;
        }

        @Override
        public @Nullable RowCursor get() {
            while (emitted.isEmpty() && !finished) {
                Row row = sorted.next();
                if (row == null) {
                    finished = true;
                    inner.finish(this);
                } else {
                    feed(row);
                }
            }
            return emitted.poll();
        }

        private void feed(Row row) {
            try {
                inner.accept(0, row, this);
            } catch (BadRecordException e) {
                throw e.about(row);
            }
        }

        @Override
        public void emit(Row row) {
            emitted.add(RowCursor.of(List.of(row)));
        }

        @Override
        public void emitAll(RowCursor rows) {
            emitted.add(rows);
        }

        @Override
        public void late(Row row) {
            out.late(row);
        }
    }

    @Override
    public void close() {
        try (sort) {
            inner.close();
        }
    }
}
