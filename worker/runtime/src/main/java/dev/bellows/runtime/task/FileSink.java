package dev.bellows.runtime.task;

import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Step;
import dev.bellows.runtime.commit.StoreLayout;
import dev.bellows.runtime.exec.Operator;
import dev.bellows.runtime.exec.Output;
import dev.bellows.runtime.files.Compression;
import dev.bellows.runtime.files.FolderLayout;
import dev.bellows.runtime.files.PartitionPaths;
import dev.bellows.runtime.format.RecordWriters;
import dev.bellows.runtime.format.RollingWriter;
import dev.bellows.runtime.keyed.ExternalSort;
import dev.bellows.runtime.keyed.Workspace;
import dev.bellows.runtime.publish.OutputFolder;
import dev.bellows.runtime.publish.StagedFile;
import dev.bellows.runtime.row.Field;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.RowCursor;
import dev.bellows.runtime.row.Schema;
import dev.bellows.runtime.row.SchemaCache;
import dev.bellows.runtime.row.Values;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A step that writes files, which wait in the output folder until they are published. The first few partitions are
 * written as their records come; the records of any others are sorted, and written one partition at a time at the end.
 */
final class FileSink implements Operator {
    /** An open file holds buffers: a compressor's, or a part of an upload. */
    private static final long BYTES_PER_OPEN_FILE = 8 << 20;
    /** No expression or header can name this field. */
    private static final String FOLDER_FIELD = "\0folder";

    private final OutputFolder folder;
    private final RecordWriters writers;
    private final String attempt;
    private final String prefix;
    private final Field[] partitionFields;
    private final List<String> partitionBy;
    private final SchemaCache<Projection> stored;
    private final SchemaCache<Schema> tagged = new SchemaCache<>(schema -> schema.with(List.of(FOLDER_FIELD)));
    private final long mostOpenFiles;
    private final Map<String, RollingWriter> open = new HashMap<>();
    private final Resources resources = new Resources();
    private final ExternalSort waiting;
    private final List<String> files = new ArrayList<>();

    /** A record's fields but for those that its folders name. */
    private record Projection(Schema schema, List<Integer> positions) {
        static Projection without(Schema all, List<String> dropped) {
            List<String> kept = all.names().stream()
                    .filter(name -> !dropped.contains(name) && !name.equals(FOLDER_FIELD))
                    .toList();
            return new Projection(
                    Schema.of(kept), kept.stream().map(all::indexOf).toList());
        }

        Row of(Row row) {
            @Nullable Object[] values = new Object[positions.size()];
            for (int i = 0; i < values.length; i++) {
                values[i] = row.get(positions.get(i));
            }
            return new Row(schema, values);
        }
    }

    FileSink(Attempt task, Step step, long memoryBytes) throws IOException {
        var write = (Operation.WriteFiles) step.operation();
        folder = task.outputOf(step);
        var half = new Workspace(memoryBytes / 2, task.scratch());
        writers = new RecordWriters(write.format(), write.formulaEscape(), Compression.ofPath(write.path()), half);
        attempt = task.id();
        // Unlike any other run's, so that appending and replacing never meet a name that is taken.
        String token = StoreLayout.digest(task.environment().run() + "/" + attempt + "/" + step.name());
        prefix = FolderLayout.PART + fiveDigits(task.assignment().index()) + "-" + token;
        partitionBy = write.partitionBy();
        partitionFields = Field.all(partitionBy);
        stored = new SchemaCache<>(schema -> Projection.without(schema, write.partitionBy()));
        mostOpenFiles = Math.max(1, half.memoryBytes() / BYTES_PER_OPEN_FILE);
        waiting = new ExternalSort(List.of(FOLDER_FIELD), half);
    }

    private static String fiveDigits(int index) {
        String digits = Integer.toString(index);
        return "0".repeat(Math.max(0, 5 - digits.length())) + digits;
    }

    @Override
    public void accept(int input, Row row, Output out) {
        Row content = partitionBy.isEmpty() ? row : stored.get(row.schema()).of(row);
        String path = folderOf(row);
        writers.admit(content);
        try {
            RollingWriter writer = open.get(path);
            if (writer == null && open.size() < mostOpenFiles) {
                writer = resources.add(writerFor(path));
                open.put(path, writer);
            }
            if (writer == null) {
                @Nullable Object[] values = content.copyValues(content.size() + 1);
                values[content.size()] = path;
                waiting.add(new Row(tagged.get(content.schema()), values));
            } else {
                writer.write(content);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        out.emit(row);
    }

    private String folderOf(Row row) {
        if (partitionBy.isEmpty()) {
            return "";
        }
        var path = new StringBuilder();
        for (int i = 0; i < partitionFields.length; i++) {
            Object value = partitionFields[i].of(row);
            path.append(PartitionPaths.folderName(partitionBy.get(i), value == null ? null : Values.plainText(value)))
                    .append('/');
        }
        return path.toString();
    }

    private RollingWriter writerFor(String path) {
        return new RollingWriter(writers, () -> {
            String name = path + prefix + "-" + files.size() + writers.extension();
            files.add(name);
            return folder.stage(new StagedFile(attempt, name));
        });
    }

    @Override
    public void finish(Output out) {
        try {
            for (RollingWriter writer : open.values()) {
                writer.finish();
            }
            RowCursor rows = waiting.sorted();
            Row row = rows.next();
            while (row != null) {
                String path = String.valueOf(row.get(FOLDER_FIELD));
                try (RollingWriter writer = writerFor(path)) {
                    for (; row != null && path.equals(row.get(FOLDER_FIELD)); row = rows.next()) {
                        writer.write(stored.get(row.schema()).of(row));
                    }
                    writer.finish();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Their paths within the output folder. */
    List<String> files() {
        return files;
    }

    @Override
    public void close() {
        try (waiting) {
            resources.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
