package dev.bellows.runtime.format;

import dev.bellows.model.schema.DataType;
import dev.bellows.model.schema.TableSchema;
import dev.bellows.runtime.files.ChangedFileException;
import dev.bellows.runtime.files.FileStore;
import dev.bellows.runtime.files.FileStores;
import dev.bellows.runtime.files.Split;
import dev.bellows.runtime.files.StoredFile;
import dev.bellows.runtime.files.UnusableFileException;
import dev.bellows.runtime.table.Database;
import dev.bellows.runtime.table.DatabaseException;
import dev.bellows.runtime.table.Sql;
import dev.bellows.runtime.table.Table;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The row groups of one split, as DuckDB reads them. It can open only files on a disk, so of any other file the
 * footer and those row groups are copied to the same offsets of a sparse file.
 */
final class ParquetSplit implements Closeable {
    /** DuckDB takes these in a path for wildcards. */
    private static final Pattern WILDCARD = Pattern.compile("[*?\\[]");

    private static final int TRAILER_BYTES = 8;
    private static final int COPY_BYTES = 1 << 20;
    private static final String ROW_GROUPS = """
            SELECT min(row_group_num_rows),
                   min(CASE WHEN dictionary_page_offset > 0 THEN least(dictionary_page_offset, data_page_offset)
                            ELSE data_page_offset END),
                   sum(total_compressed_size)::BIGINT
            FROM parquet_metadata(%s) GROUP BY row_group_id ORDER BY row_group_id""";

    private final FileStore store;
    private final Split split;
    private final StoredFile file;
    private final boolean isCopied;
    private final String localPath;
    private final Table whole;
    private final List<RowGroup> groups;

    private record RowGroup(long rows, long offset, long length) {}

    ParquetSplit(Database database, FileStore store, Split split) throws IOException {
        this.store = store;
        this.split = split;
        this.file = split.file();
        this.isCopied = !FileStores.isLocal(file.path())
                || WILDCARD.matcher(file.path()).find();
        this.localPath = isCopied ? database.newPath("input").toString() : file.path();
        if (isCopied) {
            copyFooter();
        } else {
            requireUnchanged();
        }
        try {
            refuseWideDecimals(database);
            this.whole = database.describe("FROM " + scan(""));
            this.groups = database.query(
                    ROW_GROUPS.formatted(Sql.literal(localPath)),
                    row -> new RowGroup(row.getLong(1), row.getLong(2), row.getLong(3)));
        } catch (DatabaseException e) {
            if (e.isOutOfMemory()) {
                throw e;
            }
            throw new UnusableFileException(
                    file.path() + " cannot be read as Parquet: " + e.reason().replace(localPath, file.path()));
        }
    }

    /** DuckDB would read them as doubles. */
    private void refuseWideDecimals(Database database) throws UnusableFileException {
        List<String> wide = database.query(
                "SELECT name FROM parquet_schema(%s) WHERE precision > %d"
                        .formatted(Sql.literal(localPath), DataType.Decimal.MAX_PRECISION),
                row -> row.getString(1));
        if (!wide.isEmpty()) {
            throw new UnusableFileException("%s: the column %s is a decimal of more than %d digits, which is the limit"
                    .formatted(file.path(), wide.get(0), DataType.Decimal.MAX_PRECISION));
        }
    }

    private String scan(String options) {
        return "read_parquet(" + Sql.literal(localPath) + ", hive_partitioning = false" + options + ")";
    }

    TableSchema schema() {
        return whole.schema();
    }

    private List<RowGroup> groupsIn(long start, long end) {
        var range = new Split(file, start, end);
        return groups.stream()
                .filter(group -> range.holdsMiddleOf(group.offset(), group.length()))
                .toList();
    }

    /** How many rows of the file come before the split's. */
    long firstRow() {
        return groupsIn(0, split.start()).stream().mapToLong(RowGroup::rows).sum();
    }

    long rows() {
        return groupsIn(split.start(), split.end()).stream()
                .mapToLong(RowGroup::rows)
                .sum();
    }

    /** A split's row groups follow each other, so they are one range of row numbers. */
    Table table() throws IOException {
        List<RowGroup> own = groupsIn(split.start(), split.end());
        if (own.isEmpty()) {
            return Table.empty(schema());
        }
        if (isCopied) {
            RowGroup last = own.get(own.size() - 1);
            copy(own.get(0).offset(), Math.min(file.size(), last.offset() + last.length()));
        }
        return own.size() == groups.size()
                ? whole
                : Table.ofQuery(
                        "FROM %s WHERE file_row_number >= %d AND file_row_number < %d"
                                .formatted(scan(""), firstRow(), firstRow() + rows()),
                        schema());
    }

    private void copyFooter() throws IOException {
        long trailer = Math.max(0, file.size() - TRAILER_BYTES);
        byte[] length;
        try (InputStream in = store.open(file, trailer)) {
            length = in.readNBytes(Integer.BYTES);
        }
        long footerBytes = length.length < Integer.BYTES
                ? 0
                : Integer.toUnsignedLong(
                        ByteBuffer.wrap(length).order(ByteOrder.LITTLE_ENDIAN).getInt());
        copy(footerBytes > trailer ? trailer : trailer - footerBytes, file.size());
    }

    private void copy(long start, long end) throws IOException {
        try (InputStream in = store.open(file, start);
                var out = new RandomAccessFile(Path.of(localPath).toFile(), "rw")) {
            out.seek(start);
            for (long left = end - start; left > 0; ) {
                byte[] bytes = in.readNBytes((int) Math.min(left, COPY_BYTES));
                if (bytes.length == 0) {
                    throw new ChangedFileException(file);
                }
                out.write(bytes);
                left -= bytes.length;
            }
        }
    }

    private void requireUnchanged() throws IOException {
        if (!store.isUnchanged(file)) {
            throw new ChangedFileException(file);
        }
    }

    /** DuckDB opens the file by its name, so its version is checked before and after. */
    @Override
    public void close() throws IOException {
        if (!isCopied) {
            requireUnchanged();
        }
    }
}
