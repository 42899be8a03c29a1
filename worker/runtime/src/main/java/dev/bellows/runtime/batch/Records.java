package dev.bellows.runtime.batch;

import dev.bellows.model.schema.TableSchema;
import dev.bellows.runtime.row.RowCursor;
import dev.bellows.runtime.table.Table;

/**
 * What a step or an edge gives. No work is done until its one reader asks for rows or for a table, whichever suits it.
 * {@link SharedRecords} serves several readers.
 */
interface Records {
    /** The form in which the records come at no extra cost. */
    enum Form {
        /** Only the values can tell the types, as with JSON or a program. */
        ROWS,
        /** Text whose columns and types are known. */
        EITHER,
        TABLE
    }

    Form form();

    /** What is known before the records are read. A table may turn out wider. */
    TableSchema known();

    /** Whether a pass to look for nulls is needed. */
    default boolean mayHaveNulls() {
        return true;
    }

    RowCursor rows();

    Table table();
}
