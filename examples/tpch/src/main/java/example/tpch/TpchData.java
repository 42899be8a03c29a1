package example.tpch;

import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** Writes the two large tables as Parquet and the small ones as CSV, as a warehouse's export might have them. */
public final class TpchData {
    private static final List<TpchTable<?>> LARGE = List.of(TpchTable.LINE_ITEM, TpchTable.ORDERS);
    private static final List<TpchTable<?>> SMALL =
            List.of(TpchTable.CUSTOMER, TpchTable.SUPPLIER, TpchTable.NATION, TpchTable.REGION);

    private TpchData() {}

    public static void main(String[] args) throws IOException, SQLException {
        try (var database = (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:")) {
            generate(database, Double.parseDouble(args[0]), Path.of("tpch-data"));
        }
    }

    /** The tables also stay in the database. */
    static void generate(DuckDBConnection database, double scale, Path folder) throws IOException, SQLException {
        String prefix = Files.createDirectories(folder).toString().replace("'", "''") + "/";
        try (Statement statement = database.createStatement()) {
            for (TpchTable<?> table : LARGE) {
                load(database, table, scale);
                // A row group is the least that a task can read, and small scales should still divide.
                statement.execute("COPY %1$s TO '%2$s%1$s.parquet' (ROW_GROUP_SIZE 8192)"
                        .formatted(table.getTableName(), prefix));
            }
            for (TpchTable<?> table : SMALL) {
                load(database, table, scale);
                statement.execute("COPY %1$s TO '%2$s%1$s.csv'".formatted(table.getTableName(), prefix));
            }
        }
    }

    private static <E extends TpchEntity> void load(DuckDBConnection database, TpchTable<E> table, double scale)
            throws SQLException {
        String columns = table.getColumns().stream()
                .map(column -> column.getColumnName() + " " + typeOf(column))
                .collect(Collectors.joining(", "));
        try (Statement statement = database.createStatement()) {
            statement.execute("CREATE TABLE " + table.getTableName() + " (" + columns + ")");
        }
        try (DuckDBAppender rows = database.createAppender(table.getTableName())) {
            for (E entity : table.createGenerator(scale, 1, 1)) {
                rows.beginRow();
                for (TpchColumn<E> column : table.getColumns()) {
                    switch (column.getType().getBase()) {
                        case IDENTIFIER -> rows.append(column.getIdentifier(entity));
                        case INTEGER -> rows.append(column.getInteger(entity));
                        case DATE -> rows.appendEpochDays(column.getDate(entity));
                        case DOUBLE -> rows.appendDecimal(Math.round(100 * column.getDouble(entity)));
                        case VARCHAR -> rows.append(column.getString(entity));
                    }
                }
                rows.endRow();
            }
        }
    }

    private static String typeOf(TpchColumn<?> column) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> "BIGINT";
            case INTEGER -> "INTEGER";
            case DATE -> "DATE";
            case DOUBLE -> "DECIMAL(15, 2)";
            case VARCHAR -> "VARCHAR";
        };
    }
}
