package dev.bellows.sql;

import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.SchemaCache;
import dev.bellows.runtime.sql.Column;
import dev.bellows.runtime.sql.SqlEngine.RecordTable;
import dev.bellows.runtime.sql.ValueType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.duckdb.DuckDBAppender;

/**
 * An input's records, copied into a table and shown through a view. A column that held only nulls is a bare NULL in the
 * view, which unlike a table's column takes whatever type the query wants.
 */
final class RecordView {
    /** A table or a view needs at least one column. */
    static final String FILLER = "bellows_no_columns";

    private final Database database;
    private final RecordTable input;
    private final String table;
    private final List<Column> columns;

    private RecordView(Database database, RecordTable input, String table) {
        this.database = database;
        this.input = input;
        this.table = table;
        this.columns = new ArrayList<>(input.columns());
    }

    static RecordView load(Database database, RecordTable input, int number) throws SQLException {
        var view = new RecordView(database, input, "input_" + number);
        view.copyRecords();
        view.show();
        return view;
    }

    private void copyRecords() throws SQLException {
        List<Column> stored = columns.stream().filter(RecordView::isTyped).toList();
        List<String> definitions = new ArrayList<>();
        stored.forEach(column ->
                definitions.add(Database.identifier(column.name()) + " " + SqlValues.typeName(column.type())));
        definitions.add(FILLER + " BOOLEAN");
        database.execute(
                "CREATE TABLE " + Database.STORAGE_SCHEMA + "." + table + " (" + String.join(", ", definitions) + ")");
        var positions = new SchemaCache<int[]>(schema ->
                stored.stream().map(Column::name).mapToInt(schema::indexOf).toArray());
        try (DuckDBAppender appender = database.appendTo(table)) {
            for (Row row = input.rows().next(); row != null; row = input.rows().next()) {
                int[] fields = positions.get(row.schema());
                appender.beginRow();
                for (int i = 0; i < fields.length; i++) {
                    SqlValues.append(appender, stored.get(i).type(), fields[i] < 0 ? null : row.get(fields[i]));
                }
                appender.appendNull().endRow();
            }
            // Closing would flush too, but would hide a failure.
            appender.flush();
        }
    }

    private void show() throws SQLException {
        String list = columns.stream()
                .map(column -> (isTyped(column) ? "" : "NULL AS ") + Database.identifier(column.name()))
                .collect(Collectors.joining(", "));
        database.createViews(
                input.names(),
                "SELECT " + (list.isEmpty() ? FILLER : list) + " FROM " + Database.STORAGE_SCHEMA + "." + table);
    }

    /** Adds an untyped column if the input has no records to say otherwise. Returns whether it did. */
    boolean assumeColumn(String name) throws SQLException {
        if (input.size() > 0
                || columns.stream().anyMatch(column -> column.name().equalsIgnoreCase(name))) {
            return false;
        }
        columns.add(new Column(name, ValueType.UNKNOWN));
        show();
        return true;
    }

    boolean isFullyTyped() {
        return columns.stream().allMatch(RecordView::isTyped);
    }

    private static boolean isTyped(Column column) {
        return column.type().kind() != ValueType.Kind.UNKNOWN;
    }
}
