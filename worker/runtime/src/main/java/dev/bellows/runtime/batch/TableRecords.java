package dev.bellows.runtime.batch;

import dev.bellows.model.schema.TableSchema;
import dev.bellows.runtime.row.RowCursor;
import dev.bellows.runtime.table.Table;

/** {@code place} names them among the task's schemas. */
record TableRecords(TaskContext task, String place, Table table) implements Records {
    @Override
    public Form form() {
        return Form.TABLE;
    }

    @Override
    public TableSchema known() {
        return table.schema();
    }

    @Override
    public RowCursor rows() {
        return task.rowsOf(place, table);
    }
}
