package dev.bellows.runtime.batch;

import dev.bellows.model.graph.Format;
import dev.bellows.model.graph.Operation.ReadFiles;
import dev.bellows.model.schema.TableSchema;
import dev.bellows.runtime.batch.TaskSchemas.Agreement;
import dev.bellows.runtime.files.FileStores;
import dev.bellows.runtime.files.Split;
import dev.bellows.runtime.files.StoredFile;
import dev.bellows.runtime.format.FileFormats;
import dev.bellows.runtime.format.InputFile;
import dev.bellows.runtime.format.ParquetInput;
import dev.bellows.runtime.format.TextInput;
import dev.bellows.runtime.row.RowCursor;
import dev.bellows.runtime.table.Table;
import dev.bellows.runtime.table.TableBuilder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A {@code read} step: the records of a task's splits, with the fields that their folders name. */
final class FileRecords implements Records {
    private final TaskContext task;
    private final String step;
    private final List<InputFile> files = new ArrayList<>();
    private final TableSchema known;
    private final Form form;

    FileRecords(TaskContext task, String step, ReadFiles read, FileShare share, FileStores stores) throws IOException {
        this.task = task;
        this.step = step;
        List<TableSchema> schemas = new ArrayList<>();
        for (StoredFile sample : share.sample()) {
            schemas.addAll(open(read, new Split(sample, 0, 0), stores).schema().stream()
                    .toList());
        }
        for (Split split : share.splits()) {
            InputFile file = open(read, split, stores);
            files.add(file);
            schemas.addAll(file.schema().stream().toList());
        }
        this.known = task.settle("files of " + step, Agreement.NONE, TableSchema.unionOf(schemas));
        this.form = formOf(read, share.listing());
    }

    private InputFile open(ReadFiles read, Split split, FileStores stores) throws IOException {
        Format format = FileFormats.of(read, split.file().path());
        return task.resources()
                .add(
                        format == Format.PARQUET
                                ? new ParquetInput(task.database(), stores, read, split)
                                : new TextInput(task.database(), stores, read, format, split));
    }

    /** By the whole listing, so that every task takes the same way. */
    private static Form formOf(ReadFiles read, List<StoredFile> listing) throws IOException {
        Set<Format> formats = EnumSet.noneOf(Format.class);
        for (StoredFile file : listing) {
            formats.add(FileFormats.of(read, file.path()));
        }
        if (formats.equals(Set.of(Format.PARQUET))) {
            return Form.TABLE;
        }
        return !formats.isEmpty() && Set.of(Format.CSV, Format.TEXT).containsAll(formats) ? Form.EITHER : Form.ROWS;
    }

    @Override
    public Form form() {
        return form;
    }

    @Override
    public TableSchema known() {
        return known;
    }

    @Override
    public RowCursor rows() {
        if (form == Form.TABLE) {
            return task.rowsOf(step, table());
        }
        Iterator<InputFile> rest = files.iterator();
        return task.source(step, RowCursor.concat(() -> next(rest)));
    }

    private static @Nullable RowCursor next(Iterator<InputFile> files) {
        return files.hasNext() ? files.next().rows() : null;
    }

    @Override
    public Table table() {
        if (form == Form.ROWS) {
            return TableBuilder.of(task.database(), known, rows());
        }
        return TaskContext.as(step, () -> {
            var builder = new TableBuilder(task.database(), known);
            for (InputFile file : files) {
                task.countIn(file.addTo(builder, rows -> task.source(step, rows)));
            }
            return builder.build();
        });
    }
}
