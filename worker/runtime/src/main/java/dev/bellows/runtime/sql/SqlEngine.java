package dev.bellows.runtime.sql;

import dev.bellows.runtime.files.Split;
import dev.bellows.runtime.files.StoredFile;
import dev.bellows.runtime.keyed.Workspace;
import dev.bellows.runtime.row.RowCursor;
import java.util.List;

/** Runs queries. Found by {@link java.util.ServiceLoader}, so that only a task with a query loads it. */
public interface SqlEngine {
    /**
     * Reads the tables and starts the query.
     *
     * @param step names the step in a {@link StepFailure}
     * @param workspace the whole task's, which tells how much of the process is its own
     */
    Result run(String step, String query, List<Table> tables, Workspace workspace);

    /** An input of a query, which may go by several names. */
    sealed interface Table {
        List<String> names();
    }

    /** Records, each of which has some of the columns. */
    record RecordTable(List<String> names, List<Column> columns, long size, RowCursor rows) implements Table {}

    /**
     * Parts of Parquet files on a local disk. A row group belongs to the split that holds its middle.
     *
     * @param sample a file that gives the columns, even when there are no splits
     */
    record ParquetTable(List<String> names, StoredFile sample, List<Split> splits) implements Table {}

    interface Result extends RowCursor, AutoCloseable {
        List<Column> columns();

        @Override
        void close();
    }
}
