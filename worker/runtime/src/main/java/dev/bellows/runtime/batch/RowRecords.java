package dev.bellows.runtime.batch;

import dev.bellows.model.schema.TableSchema;
import dev.bellows.runtime.row.RowCursor;
import dev.bellows.runtime.table.Database;
import dev.bellows.runtime.table.Table;
import dev.bellows.runtime.table.TableBuilder;

record RowRecords(Database database, TableSchema known, RowCursor rows) implements Records {
    @Override
    public Form form() {
        return Form.ROWS;
    }

    @Override
    public Table table() {
        return TableBuilder.of(database, known, rows);
    }
}
