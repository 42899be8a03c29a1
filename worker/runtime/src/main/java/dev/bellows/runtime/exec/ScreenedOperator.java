package dev.bellows.runtime.exec;

import dev.bellows.runtime.row.Row;

/** An operator that gets only the records which a screen admits. */
public record ScreenedOperator(Operator operator, Screen screen) implements Operator {
    /** Sees each record before the operator does. */
    @FunctionalInterface
    public interface Screen {
        boolean admits(int input, Row row, Output out);
    }

    @Override
    public void accept(int input, Row row, Output out) {
        if (screen.admits(input, row, out)) {
            operator.accept(input, row, out);
        }
    }

    @Override
    public void close() {
        operator.close();
    }
}
