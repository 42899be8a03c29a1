package dev.bellows.sql;

import dev.bellows.runtime.exec.StepFailure;
import dev.bellows.runtime.keyed.Workspace;
import dev.bellows.runtime.sql.SqlEngine;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Gives each query a database of its own, which holds the task's inputs and can reach nothing else. */
public final class DuckDbEngine implements SqlEngine {
    @Override
    public Result run(String step, String query, List<Table> tables, Workspace workspace) {
        try {
            return run(step, query, tables, Database.open(Budget.forThisProcess(workspace), workspace.spillFolder()));
        } catch (SQLException | IOException e) {
            throw Failures.of(step, e);
        } catch (LinkageError e) {
            throw StepFailure.permanent(
                    step,
                    "DuckDB cannot start in this image: it needs glibc, libstdc++ and a temporary folder that allows"
                            + " programs to run (" + (e.getCause() == null ? e : e.getCause()) + ")");
        }
    }

    static Result run(String step, String query, List<Table> tables, Database database) throws SQLException {
        try {
            List<RecordView> records = new ArrayList<>();
            List<String> files = new ArrayList<>();
            for (Table table : tables) {
                if (table instanceof RecordTable input) {
                    records.add(RecordView.load(database, input, records.size()));
                } else if (table instanceof ParquetTable input) {
                    files.addAll(ParquetView.create(database, input));
                }
            }
            database.confineTo(files);
            Script script = Script.of(query);
            if (!script.setup().isEmpty()) {
                database.execute(script.setup());
            }
            return start(step, script.query(), records, database);
        } catch (SQLException | RuntimeException e) {
            database.close();
            throw e;
        }
    }

    /** An input without records has null in any column, even one that nothing has described. */
    private static Result start(String step, String query, List<RecordView> records, Database database)
            throws SQLException {
        while (true) {
            try {
                boolean typesAreSure = records.stream().allMatch(RecordView::isFullyTyped);
                return new QueryResult(step, database, query, typesAreSure);
            } catch (SQLException e) {
                if (!addMissingColumn(e, records)) {
                    throw e;
                }
            }
        }
    }

    private static boolean addMissingColumn(SQLException failure, List<RecordView> records) throws SQLException {
        Optional<String> column = Failures.missingColumn(failure);
        if (column.isPresent()) {
            for (RecordView view : records) {
                if (view.assumeColumn(column.get())) {
                    return true;
                }
            }
        }
        return false;
    }
}
