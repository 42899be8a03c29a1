package dev.bellows.runtime.edge;

import dev.bellows.api.internal.Folders;
import dev.bellows.model.graph.Edge;
import dev.bellows.model.plan.Link;
import dev.bellows.model.schema.Column;
import dev.bellows.model.schema.TableSchema;
import dev.bellows.model.schema.TypeText;
import dev.bellows.model.task.TaskReport;
import dev.bellows.runtime.commit.StoreLayout;
import dev.bellows.runtime.table.Database;
import dev.bellows.runtime.table.DatabaseException;
import dev.bellows.runtime.table.KeySql;
import dev.bellows.runtime.table.Sql;
import dev.bellows.runtime.table.Table;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The sending end of an edge between batch vertices. */
public final class EdgeWriter implements Closeable {
    private static final int BLOCK_BYTES = 256 << 10;
    /** Steps of the golden ratio around the partitions fill any range of them evenly, even with few records. */
    private static final double STRIDE = 0.6180339887498949;

    private static final int MIN_PIECE_ROWS = 16;
    private static final int PIECES = 4;

    private final Database database;
    private final Link link;
    private final int producer;
    private final BlockDestination destination;
    private final long[] partitionBytes;
    private @Nullable TableSchema schema;
    private long records;
    private int batches;

    public EdgeWriter(Shuffle shuffle, Link link, Database database) throws IOException {
        this.database = database;
        this.link = link;
        this.producer = shuffle.assignment().index();
        this.partitionBytes = new long[link.partitions()];
        Integer consumers = shuffle.assignment().pipelinedTo().get(link.edge().to());
        this.destination = consumers == null
                ? new StoredOutput(shuffle, StoreLayout.outputTo(link.edge().to()), link.partitions())
                : new PipedOutput(shuffle, link, consumers);
    }

    public boolean isPipelined() {
        return destination instanceof PipedOutput;
    }

    /** Tells the consumers of columns, with or without rows to follow. */
    public void declare(TableSchema columns) {
        schema = schema == null ? columns : schema.union(columns);
    }

    public void write(Table offered) throws IOException {
        Table table = pruned(offered);
        declare(table.schema());
        if (!tryToSend(table)) {
            String stored = database.store(table);
            sendInPieces(stored, table.schema(), 0, database.count(new Table("FROM " + stored, table.schema())));
            database.execute("DROP TABLE " + stored);
        }
    }

    /** A column that nobody needs is sent without values, so that the consumer still checks names against all columns. */
    private Table pruned(Table table) {
        List<String> names = link.neededFields();
        if (names == null) {
            return table;
        }
        // A field in another letter case stays, for the warning about it.
        Set<String> needed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        needed.addAll(names);
        List<Column> columns = table.schema().columns().stream()
                .map(column -> needed.contains(column.name()) ? column : column.asOptional())
                .toList();
        return table.project(
                new TableSchema(columns, table.schema().coverage()),
                i -> needed.contains(columns.get(i).name())
                        ? Table.column(i)
                        : Sql.cast("NULL", columns.get(i).type()));
    }

    /** DuckDB cannot spill all that it buffers for many files, so wide rows may have to go a part at a time. */
    private void sendInPieces(String stored, TableSchema columns, long start, long end) throws IOException {
        long size = Math.max(1, (end - start + PIECES - 1) / PIECES);
        for (long from = start; from < end; from += size) {
            long to = Math.min(end, from + size);
            var piece = new Table("FROM " + stored + " WHERE rowid >= " + from + " AND rowid < " + to, columns);
            if (size <= MIN_PIECE_ROWS) {
                send(piece);
            } else if (!tryToSend(piece)) {
                sendInPieces(stored, columns, from, to);
            }
        }
    }

    private boolean tryToSend(Table table) throws IOException {
        try {
            send(table);
            return true;
        } catch (DatabaseException e) {
            if (e.isOutOfMemory()) {
                return false;
            }
            throw e;
        }
    }

    private void send(Table table) throws IOException {
        Path folder = database.newPath("edge");
        try {
            List<BatchFiles.Batch> files = BatchFiles.write(database, table, partitionOf(table), folder);
            String columns = TypeText.stored(table.schema());
            for (BatchFiles.Batch batch : files) {
                send(batch, columns);
            }
        } finally {
            Folders.remove(folder);
        }
    }

    private String partitionOf(Table table) {
        if (link.partitions() == 1) {
            return "0";
        }
        if (link.edge().routing() == Edge.Routing.HASH) {
            return KeySql.partition(table, link.edge().key(), link.partitions());
        }
        double first = (producer * Math.sqrt(2) + records * STRIDE) % 1;
        return "floor((row_number() OVER () * " + STRIDE + "::DOUBLE + " + first + ") % 1 * " + link.partitions()
                + ")::INTEGER";
    }

    private void send(BatchFiles.Batch batch, String columns) throws IOException {
        int number = batches++;
        send(
                batch.partition(),
                new ColumnBlock.Start(producer, number, batch.rows(), Files.size(batch.file()), columns));
        try (InputStream in = Files.newInputStream(batch.file())) {
            for (byte[] bytes = in.readNBytes(BLOCK_BYTES); bytes.length > 0; bytes = in.readNBytes(BLOCK_BYTES)) {
                send(batch.partition(), new ColumnBlock.Content(producer, number, ByteBuffer.wrap(bytes)));
            }
        }
        Files.delete(batch.file());
        partitionBytes[batch.partition()] += batch.bytes();
        records += batch.rows();
    }

    private void send(int partition, ColumnBlock block) throws IOException {
        byte[] bytes = block.encode();
        destination.write(partition, bytes, bytes.length);
    }

    public void finish(@Nullable String schemaDigest) throws IOException {
        String columns = schema == null ? "" : TypeText.stored(schema);
        destination.finish(
                new ColumnBlock.End(producer, Objects.requireNonNullElse(schemaDigest, ""), columns).encode());
    }

    /** Null if the task had no say in the edge's columns. */
    public @Nullable TableSchema schema() {
        return schema;
    }

    public TaskReport.EdgeOutput sent() {
        return new TaskReport.EdgeOutput(
                Arrays.stream(partitionBytes).sum(),
                records,
                Arrays.stream(partitionBytes).boxed().toList());
    }

    @Override
    public void close() throws IOException {
        destination.close();
    }
}
