package dev.bellows.runtime.table;

import dev.bellows.model.schema.TypeText;
import java.sql.SQLException;
import org.duckdb.DuckDBConnection;

/** Where one user's query runs: a connection and a schema of its own, so that its names meet no other step's. */
public final class QuerySession implements AutoCloseable {
    private final Database database;
    private final DuckDBConnection connection;

    public QuerySession(Database database) {
        this.database = database;
        try {
            this.connection = database.newConnection();
        } catch (SQLException e) {
            throw new DatabaseException(e);
        }
        String schema = TypeText.quoted(database.newTableName().replace('.', '_'));
        execute("CREATE SCHEMA " + schema + "; USE " + schema + "; SET search_path = '" + schema + ",main'");
    }

    public void execute(String sql) {
        try {
            database.execute(connection, sql);
        } catch (SQLException e) {
            throw new DatabaseException(e);
        }
    }

    @Override
    public void close() {
        try {
            database.release(connection);
        } catch (SQLException e) {
            throw new DatabaseException(e);
        }
    }
}
