package dev.bellows.runtime.task;

import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Step;
import dev.bellows.runtime.commit.Commit;
import dev.bellows.runtime.commit.StoreLayout;
import dev.bellows.runtime.edge.StoredRows;
import dev.bellows.runtime.files.Compression;
import dev.bellows.runtime.format.RecordWriters;
import dev.bellows.runtime.format.RollingWriter;
import dev.bellows.runtime.keyed.Workspace;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.RowCursor;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Prints the committed rows of a vertex's steps that write to {@code "-"}. */
final class ResultPrinter {
    private final Attempt task;
    private final List<Commit> commits;

    ResultPrinter(Attempt task, List<Commit> commits) {
        this.task = task;
        this.commits = commits;
    }

    void print() throws InterruptedException {
        for (Step step : task.stepsOf(Operation.Print.class)) {
            Failures.blame(step, () -> printOnce(step));
        }
    }

    private void printOnce(Step step) throws IOException {
        String marker = task.layout().printed(step);
        if (task.store().get(marker).isPresent()) {
            return;
        }
        OutputStream out = task.host().standardOutput();
        var print = (Operation.Print) step.operation();
        var writers = new RecordWriters(
                print.format(),
                print.escapesFormulas(),
                Compression.NONE,
                new Workspace(task.host().memoryBytes(), task.scratch()));
        synchronized (out) {
            try (StoredRows stored = new StoredRows(task.store(), task.layout(), commits, StoreLayout.outputOf(step));
                    var writer = new RollingWriter(writers, () -> new LeftOpen(out))) {
                RowCursor rows = stored.after(0);
                for (Row row = rows.next(); row != null; row = rows.next()) {
                    writer.write(row);
                }
                writer.finish();
            }
        }
        task.store().putIfAbsent(marker, new byte[0]);
    }

    private static final class LeftOpen extends FilterOutputStream {
        LeftOpen(OutputStream out) {
            super(out);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            out.write(bytes, offset, length);
        }

        @Override
        public void close() throws IOException {
            out.flush();
        }
    }
}
