package dev.bellows.runtime.batch;

import dev.bellows.model.graph.Format;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Step;
import dev.bellows.runtime.commit.StoreLayout;
import dev.bellows.runtime.edge.RowOutput;
import dev.bellows.runtime.exec.Operator;
import dev.bellows.runtime.format.RecordWriters;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs a task's {@code write} steps. Printed records and those for a topic wait in the store until they are published. */
final class WriteSteps {
    private final TaskContext task;
    private final TaskAccess access;
    private final Map<String, FileSink> fileSinks = new HashMap<>();
    private final Map<String, RowOutput> rowOutputs = new HashMap<>();

    WriteSteps(TaskContext task, TaskAccess access) {
        this.task = task;
        this.access = access;
    }

    /** Those of the records that a write step can write, and so passes on. */
    Records admitted(Step step, Records input) {
        Operator check;
        if (step.operation() instanceof Operation.WriteFiles write) {
            check = FileSink.mayReject(write, input.known()) ? FileSink.admitting(write) : null;
        } else {
            Format format = formatOf(step);
            check = !RecordWriters.mayReject(format, input.known())
                    ? null
                    : (position, row, out) -> {
                        RecordWriters.admit(format, row.schema());
                        out.emit(row);
                    };
        }
        return check == null
                ? input
                : new RowRecords(task.database(), input.known(), task.apply(step.name(), check, input.rows()));
    }

    private static Format formatOf(Step step) {
        return step.operation() instanceof Operation.Print print
                ? print.format()
                : ((Operation.WriteTopic) step.operation()).format();
    }

    /** Returns how many records it wrote. */
    long write(Step step, Records records) throws IOException {
        if (step.operation() instanceof Operation.WriteFiles write) {
            var sink = new FileSink(task, step.name(), write, access.targetOf(step));
            fileSinks.put(step.name(), sink);
            return sink.write(records);
        }
        RowOutput output = task.resources().add(new RowOutput(access, StoreLayout.outputOf(step)));
        rowOutputs.put(StoreLayout.outputOf(step), output);
        task.forEach(step.name(), admitted(step, records).rows(), output::add);
        output.finish();
        return output.sent().records();
    }

    /** By step. */
    Map<String, List<String>> files() {
        Map<String, List<String>> files = new HashMap<>();
        fileSinks.forEach((step, sink) -> files.put(step, sink.files()));
        return files;
    }

    /** By step, the file that has the columns and no rows. */
    Map<String, String> emptyFiles() {
        Map<String, String> files = new HashMap<>();
        fileSinks.forEach((step, sink) -> sink.emptyFile().ifPresent(name -> files.put(step, name)));
        return files;
    }

    /** By output in the store. */
    Map<String, Long> storedRecords() {
        Map<String, Long> records = new HashMap<>();
        rowOutputs.forEach((name, output) -> records.put(name, output.sent().records()));
        return records;
    }
}
