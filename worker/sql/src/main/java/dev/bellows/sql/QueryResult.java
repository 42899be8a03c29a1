package dev.bellows.sql;

import dev.bellows.runtime.exec.StepFailure;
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
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A query's rows as records. They go through a table, which can spill and has a known size: read directly, they would
 * either all be held in memory, or end in silence at the first error. The database closes after the last.
 */
final class QueryResult implements SqlEngine.Result {
    private static final String TABLE = Database.STORAGE_SCHEMA + ".result";

    private static final Pattern NESTED_TIMESTAMP = Pattern.compile("\\bTIMESTAMP(_S|_MS|_NS)?(?=[,)\\[])");

    private final String step;
    private final Database database;
    private final ResultSet rows;
    private final List<Column> columns = new ArrayList<>();
    private final List<Getter> getters = new ArrayList<>();
    private final Schema schema;
    private long remaining;

    /** {@code typesAreSure} is false when an input's column had no type, for then DuckDB may have picked any. */
    QueryResult(String step, Database database, String query, boolean typesAreSure) throws SQLException {
        this.step = step;
        this.database = database;
        database.execute("CREATE TABLE " + TABLE + " AS " + query);
        try (ResultSet count = database.stream("SELECT count(*) FROM " + TABLE)) {
            this.remaining = count.next() ? count.getLong(1) : 0;
        }
        this.rows = database.stream("SELECT " + selectList(database) + " FROM " + TABLE);
        ResultSetMetaData described = rows.getMetaData();
        for (int i = 1; i <= described.getColumnCount(); i++) {
            if (!described.getColumnLabel(i).startsWith(RecordView.FILLER)) {
                ValueType type = SqlValues.typeOf(described.getColumnTypeName(i), described.getScale(i));
                columns.add(new Column(described.getColumnLabel(i), typesAreSure ? type : ValueType.UNKNOWN));
                getters.add(getter(i, described.getColumnType(i)));
            }
        }
        this.schema = Schema.of(columns.stream().map(Column::name).toList());
    }

    /** Inside a list or a struct, only a timestamp with a zone comes out of the driver unchanged. */
    private static String selectList(Database database) throws SQLException {
        List<String> items = new ArrayList<>();
        try (ResultSet described = database.stream("DESCRIBE " + TABLE)) {
            while (described.next()) {
                String name = Database.identifier(described.getString("column_name"));
                Matcher type = NESTED_TIMESTAMP.matcher(described.getString("column_type"));
                items.add(type.find() ? name + "::" + type.replaceAll("TIMESTAMPTZ") + " AS " + name : name);
            }
        }
        return String.join(", ", items);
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
            if (remaining == 0) {
                close();
                return null;
            }
            if (!rows.next()) {
                throw StepFailure.retryable(
                        step, "the last " + remaining + " rows of the result could not be read", null);
            }
            remaining--;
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
        remaining = 0;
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
