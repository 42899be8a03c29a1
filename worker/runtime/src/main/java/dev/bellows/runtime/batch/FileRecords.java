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
    private final List<InputFile> files;
    private final TableSchema known;
    private final Form form;
    private final boolean areOnlyLines;

    FileRecords(TaskContext task, String step, ReadFiles read, FileShare share, FileStores stores) throws IOException {
        this.task = task;
        this.step = step;
        List<Split> samples =
                share.sample().stream().map(file -> new Split(file, 0, 0)).toList();
        List<InputFile> all = new ArrayList<>(open(read, samples, stores));
        this.files = open(read, share.splits(), stores);
        all.addAll(files);
        List<TableSchema> schemas = new ArrayList<>();
        for (InputFile file : all) {
            file.schema().ifPresent(schemas::add);
        }
        if (schemas.stream().distinct().count() > 1) {
            task.noteDriftingFiles();
        }
        this.known = task.settle("files of " + step, Agreement.NONE, TableSchema.unionOf(schemas));
        Set<Format> formats = formatsOf(read, share.listing());
        this.form = formOf(formats);
        this.areOnlyLines =
                formats.equals(Set.of(Format.TEXT)) && known.columns().size() == 1;
    }

    private List<InputFile> open(ReadFiles read, List<Split> splits, FileStores stores) throws IOException {
        List<InputFile> opened = new ArrayList<>();
        List<Split> parquet = new ArrayList<>();
        for (int i = 0; i < splits.size(); i++) {
            Format format = FileFormats.of(read, splits.get(i).file().path());
            if (format != Format.PARQUET) {
                opened.add(task.resources().add(new TextInput(task.database(), stores, read, format, splits.get(i))));
                continue;
            }
            parquet.add(splits.get(i));
            if (i + 1 == splits.size()
                    || FileFormats.of(read, splits.get(i + 1).file().path()) != format) {
                ParquetInput.open(task.database(), stores, read, parquet)
                        .forEach(input -> opened.add(task.resources().add(input)));
                parquet.clear();
            }
        }
        return opened;
    }

    /** By the whole listing, so that every task takes the same way. */
    private static Set<Format> formatsOf(ReadFiles read, List<StoredFile> listing) throws IOException {
        Set<Format> formats = EnumSet.noneOf(Format.class);
        for (StoredFile file : listing) {
            formats.add(FileFormats.of(read, file.path()));
        }
        return formats;
    }

    private static Form formOf(Set<Format> formats) {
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
    public boolean mayHaveNulls() {
        return !areOnlyLines;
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
