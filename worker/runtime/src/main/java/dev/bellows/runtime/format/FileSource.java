package dev.bellows.runtime.format;

import dev.bellows.model.graph.ColumnType;
import dev.bellows.model.graph.Format;
import dev.bellows.model.graph.Operation;
import dev.bellows.runtime.exec.Source;
import dev.bellows.runtime.files.FileStore;
import dev.bellows.runtime.files.FileStores;
import dev.bellows.runtime.files.PartitionPaths;
import dev.bellows.runtime.files.Split;
import dev.bellows.runtime.files.SplitReader;
import dev.bellows.runtime.files.UnusableFileException;
import dev.bellows.runtime.format.text.TextReader;
import dev.bellows.runtime.format.value.ValueParser;
import dev.bellows.runtime.row.BadRecordException;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.Schema;
import dev.bellows.runtime.row.SchemaCache;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A {@code read} step: the records of a task's splits, with the fields that their folders name. */
public final class FileSource implements Source {
    private final Operation.ReadFiles read;
    private final FileStores stores;
    private final Iterator<Split> splits;
    private final Set<String> headers = new LinkedHashSet<>();
    private @Nullable SplitReader reader;
    private String path = "";
    private UnaryOperator<Row> withFolderFields = UnaryOperator.identity();

    public FileSource(Operation.ReadFiles read, List<Split> splits, FileStores stores) {
        this.read = read;
        this.splits = splits.iterator();
        this.stores = stores;
    }

    @Override
    public @Nullable Row poll() {
        try {
            while (true) {
                Row row = reader == null ? null : reader.next();
                if (row != null) {
                    return withFolderFields.apply(row);
                }
                close();
                if (!splits.hasNext()) {
                    return null;
                }
                open(splits.next());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(
                    e instanceof UnusableFileException ? e : new IOException("cannot read " + path + ": " + e, e));
        }
    }

    private void open(Split split) throws IOException {
        path = split.file().path();
        FileStore store = stores.holding(path);
        Map<String, @Nullable String> folderFields = PartitionPaths.fieldsOf(path, stores.base());
        withFolderFields = folderFields.isEmpty() ? UnaryOperator.identity() : adding(folderFields);
        Set<String> required = new TreeSet<>(read.columns().keySet());
        required.removeAll(folderFields.keySet());
        Format format = FileFormats.of(read, path);
        reader = format == Format.PARQUET
                ? new ParquetReader(store, split, read.columns(), required)
                : TextReader.open(store, split, format, read, required).orElse(null);
        if (reader != null) {
            headers.addAll(reader.header());
        }
    }

    /** The fields that the files opened so far name, even if they hold no records. It grows as they are read. */
    public Set<String> headers() {
        return Collections.unmodifiableSet(headers);
    }

    /** A field that the record has itself is left as it is. */
    private UnaryOperator<Row> adding(Map<String, @Nullable String> texts) throws UnusableFileException {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        try {
            texts.forEach((name, text) -> {
                ColumnType type = read.columns().getOrDefault(name, ColumnType.STRING);
                fields.put(name, text == null ? null : ValueParser.OF_PROGRAMS.parse(name, type, text));
            });
        } catch (BadRecordException e) {
            throw new UnusableFileException(path + ", in a folder's name: " + e.reason(), e);
        }
        var widened = new SchemaCache<>(schema -> schema.with(fields.keySet()));
        return row -> {
            Schema schema = widened.get(row.schema());
            @Nullable Object[] values = row.copyValues(schema.size());
            for (int i = row.size(); i < values.length; i++) {
                values[i] = fields.get(schema.name(i));
            }
            return new Row(schema, values);
        };
    }

    @Override
    public boolean isFinished() {
        return true;
    }

    @Override
    public void close() {
        SplitReader open = reader;
        reader = null;
        try {
            if (open != null) {
                open.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
