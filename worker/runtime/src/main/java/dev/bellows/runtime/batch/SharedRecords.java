package dev.bellows.runtime.batch;

import dev.bellows.model.schema.TableSchema;
import dev.bellows.runtime.edge.RowSpool;
import dev.bellows.runtime.row.RowCursor;
import dev.bellows.runtime.table.Table;
import dev.bellows.runtime.table.TableBuilder;
import org.jspecify.annotations.Nullable;

/** Rows on a disk, for any number of readers. */
final class SharedRecords implements Records {
    private final TaskContext task;
    private final TableSchema known;
    private final RowSpool spool;
    private @Nullable Table table;

    SharedRecords(TaskContext task, TableSchema known, RowSpool spool) {
        this.task = task;
        this.known = known;
        this.spool = spool;
    }

    /** Reads the records now, so that their steps run once however many readers follow. */
    static Records of(TaskContext task, String place, Records records) {
        if (records instanceof SharedRecords) {
            return records;
        }
        if (records.form() == Form.TABLE) {
            return new TableRecords(task, place, task.database().materialize(records.table()));
        }
        RowSpool spool = task.newSpool();
        task.forEach(place, records.rows(), spool::add);
        return new SharedRecords(task, records.known(), spool);
    }

    @Override
    public Form form() {
        return Form.ROWS;
    }

    @Override
    public TableSchema known() {
        return known;
    }

    @Override
    public RowCursor rows() {
        return spool.read();
    }

    @Override
    public Table table() {
        if (table == null) {
            table = TableBuilder.of(task.database(), known, rows());
        }
        return table;
    }
}
