package dev.bellows.sql;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/** A DuckDB in memory, which spills tables and intermediate results to a folder that it removes. */
final class Database implements AutoCloseable {
    /** Holds the records apart from the names that a query uses. */
    static final String STORAGE_SCHEMA = "bellows_storage";

    private static final long CANCEL_PAUSE_NANOS = 10_000_000;

    private final DuckDBConnection connection;

    private Database(DuckDBConnection connection) {
        this.connection = connection;
    }

    static Database open(Budget budget, Path scratch) throws SQLException, IOException {
        Path spill = Files.createDirectories(scratch).resolve("duckdb-" + UUID.randomUUID());
        var settings = new Properties();
        settings.setProperty("memory_limit", budget.memoryBytes() + "B");
        settings.setProperty("threads", Integer.toString(budget.threads()));
        settings.setProperty("temp_directory", spill.toString());
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("autoload_known_extensions", "false");
        settings.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
        var database = new Database((DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", settings));
        try {
            database.execute("SET TimeZone = 'UTC'; CREATE SCHEMA " + STORAGE_SCHEMA);
            return database;
        } catch (SQLException e) {
            database.close();
            throw e;
        }
    }

    static String identifier(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    void createViews(List<String> names, String select) throws SQLException {
        for (String name : names) {
            execute("CREATE OR REPLACE VIEW " + identifier(name) + " AS " + select);
        }
    }

    DuckDBAppender appendTo(String table) throws SQLException {
        return connection.createAppender(STORAGE_SCHEMA, table);
    }

    /** From here on no other file, address or extension can be opened, so all output passes through a commit. */
    void confineTo(List<String> files) throws SQLException {
        execute("SET allowed_paths = [" + files.stream().map(Database::literal).collect(Collectors.joining(", "))
                + "]");
        execute("SET enable_external_access = false; SET lock_configuration = true");
    }

    /** For the engine's own quick queries. The driver takes a failure after the first rows for their end. */
    ResultSet stream(String sql) throws SQLException {
        Statement statement = connection.createStatement();
        statement.closeOnCompletion();
        return statement.executeQuery(sql);
    }

    /** Runs on another thread, because native code does not notice an interrupt. */
    void execute(String sql) throws SQLException {
        Statement statement = connection.createStatement();
        var running = new FutureTask<>(() -> {
            try (statement) {
                return statement.execute(sql);
            }
        });
        var thread = new Thread(running, "duckdb-query");
        thread.setDaemon(true);
        thread.start();
        try {
            running.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof SQLException failure ? failure : new SQLException(e.getCause());
        } catch (InterruptedException e) {
            // A cancel that comes before the statement has started is lost, so it is repeated.
            while (!running.isDone()) {
                cancel(statement);
                LockSupport.parkNanos(CANCEL_PAUSE_NANOS);
            }
            Thread.currentThread().interrupt();
            throw new SQLException("INTERRUPT Error: the task was stopped", e);
        }
    }

    private static void cancel(Statement statement) throws SQLException {
        try {
            statement.cancel();
        } catch (SQLException e) {
            if (!statement.isClosed()) {
                throw e;
            }
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
