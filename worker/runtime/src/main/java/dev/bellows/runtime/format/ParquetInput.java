package dev.bellows.runtime.format;

import dev.bellows.model.graph.ColumnType;
import dev.bellows.model.graph.Operation.ReadFiles;
import dev.bellows.model.schema.Column;
import dev.bellows.model.schema.DataType;
import dev.bellows.model.schema.ScalarType;
import dev.bellows.model.schema.StepColumns;
import dev.bellows.model.schema.TableSchema;
import dev.bellows.runtime.files.FileStores;
import dev.bellows.runtime.files.Split;
import dev.bellows.runtime.files.UnusableFileException;
import dev.bellows.runtime.format.value.Utf8;
import dev.bellows.runtime.format.value.ValueParser;
import dev.bellows.runtime.row.BadRecordException;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.RowCursor;
import dev.bellows.runtime.row.Values;
import dev.bellows.runtime.table.Database;
import dev.bellows.runtime.table.Table;
import dev.bellows.runtime.table.TableBuilder;
import dev.bellows.runtime.table.TableRows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A split of a Parquet file. A declared column that has another type there is converted by way of its text. */
public final class ParquetInput implements InputFile {
    private final Database database;
    private final String path;
    private final ParquetSplit file;
    private final FolderFields folderFields;
    private final Map<String, ColumnType> converted;

    public ParquetInput(Database database, FileStores stores, ReadFiles read, Split split) throws IOException {
        this.database = database;
        this.path = split.file().path();
        this.file = new ParquetSplit(database, stores.holding(path), split);
        this.folderFields = new FolderFields(read, path, stores.base());
        TableSchema own = file.schema();
        if (!own.names().containsAll(folderFields.requiredInFile())) {
            throw new UnusableFileException("%s: the declared columns %s are not all among its own, %s"
                    .formatted(path, folderFields.requiredInFile(), own.names()));
        }
        this.converted = new HashMap<>(read.columns());
        converted
                .entrySet()
                .removeIf(declared -> own.indexOf(declared.getKey()) < 0
                        || isAlready(declared.getValue(), own.typeOf(declared.getKey())));
    }

    private static boolean isAlready(ColumnType declared, DataType type) {
        return switch (declared) {
            case DECIMAL -> type instanceof DataType.Decimal;
            case TIMESTAMP -> type == ScalarType.TIMESTAMPTZ;
            case STRING, INT, DOUBLE, BOOL, DATE -> type == StepColumns.declared(declared);
        };
    }

    @Override
    public Optional<TableSchema> schema() {
        TableSchema schema = file.schema();
        for (Map.Entry<String, ColumnType> column : converted.entrySet()) {
            schema = schema.with(Column.of(column.getKey(), StepColumns.declared(column.getValue())));
        }
        return Optional.of(folderFields.addTo(schema));
    }

    @Override
    public RowCursor rows() {
        return RowCursor.later(() -> {
            try {
                RowCursor rows = new TableRows(database, file.table());
                return new RowCursor() {
                    private long number = file.firstRow();

                    @Override
                    public @Nullable Row next() {
                        Row row = rows.next();
                        return row == null ? null : folderFields.addTo(convert(row, ++number));
                    }
                };
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    @Override
    public long addTo(TableBuilder table, UnaryOperator<RowCursor> screen) throws IOException {
        if (converted.isEmpty()) {
            Table rows = file.table();
            table.add(folderFields.addTo(rows));
            return file.rows();
        }
        table.add(TableBuilder.of(database, schema().orElseThrow(), screen.apply(rows())));
        return 0;
    }

    private Row convert(Row row, long number) {
        @Nullable Object[] values = row.copyValues(row.size());
        try {
            converted.forEach((name, type) -> {
                int index = row.schema().indexOf(name);
                values[index] = convert(name, type, values[index]);
            });
        } catch (BadRecordException e) {
            throw new BadRecordException(path + ", record " + number + ": " + e.reason(), row.toString());
        }
        return new Row(row.schema(), values);
    }

    private static @Nullable Object convert(String name, ColumnType type, @Nullable Object value) {
        if (value == null) {
            return null;
        }
        // Older writers leave strings unmarked.
        String text = value instanceof byte[] bytes ? Utf8.decode(bytes, 0, bytes.length) : Values.plainText(value);
        return (value instanceof Number ? ValueParser.OF_PROGRAMS : ValueParser.WITHOUT_CONTEXT)
                .parse(name, type, text);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
