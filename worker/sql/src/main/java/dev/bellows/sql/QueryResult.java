package dev.bellows.sql;

import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.Schema;
import dev.bellows.runtime.sql.Column;
import dev.bellows.runtime.sql.SqlEngine;
import dev.bellows.runtime.sql.ValueType;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A query's rows as records, fetched as they are asked for. The database closes after the last. */
final class QueryResult implements SqlEngine.Result {
    private final String step;
    private final Database database;
    private final ResultSet rows;
    private final List<Column> columns = new ArrayList<>();
    private final List<Getter> getters = new ArrayList<>();
    private final Schema schema;
    private boolean closed;

    /** {@code typesAreSure} is false when an input's column had no type, for then DuckDB may have picked any. */
    QueryResult(String step, Database database, ResultSet rows, boolean typesAreSure) throws SQLException {
        this.step = step;
        this.database = database;
        this.rows = rows;
        ResultSetMetaData described = rows.getMetaData();
        Set<String> taken = new HashSet<>();
        for (int i = 1; i <= described.getColumnCount(); i++) {
            if (!described.getColumnLabel(i).startsWith(RecordView.FILLER)) {
                ValueType type = SqlValues.typeOf(described.getColumnTypeName(i), described.getScale(i));
                columns.add(new Column(
                        unique(described.getColumnLabel(i), taken), typesAreSure ? type : ValueType.UNKNOWN));
                getters.add(getter(i, described.getColumnType(i)));
            }
        }
        this.schema = Schema.of(columns.stream().map(Column::name).toList());
    }

    /** A second column called {@code id} becomes {@code id_1}, as it would in a DuckDB table. */
    private static String unique(String label, Set<String> taken) {
        String name = label;
        for (int repeat = 1; !taken.add(name.toLowerCase(Locale.ROOT)); repeat++) {
            name = label + "_" + repeat;
        }
        return name;
    }

    /** The driver's own class for a timestamp would pass through the machine's time zone. */
    private Getter getter(int position, int sqlType) {
        return sqlType == Types.TIMESTAMP
                ? () -> rows.getObject(position, LocalDateTime.class)
                : () -> rows.getObject(position);
    }

    @Override
    public List<Column> columns() {
        return List.copyOf(columns);
    }

    @Override
    public @Nullable Row next() {
        try {
            if (closed || !rows.next()) {
                close();
                return null;
            }
            @Nullable Object[] values = new Object[getters.size()];
            for (int i = 0; i < values.length; i++) {
                values[i] = SqlValues.toRecordValue(getters.get(i).get());
            }
            return new Row(schema, values);
        } catch (SQLException e) {
            throw Failures.of(step, e);
        }
    }

    @Override
    public void close() {
        closed = true;
        try {
            database.close();
        } catch (SQLException e) {
            throw Failures.of(step, e);
        }
    }

    private interface Getter {
        @Nullable
        Object get() throws SQLException;
    }
}
