package dev.bellows.sql;

import dev.bellows.runtime.files.Split;
import dev.bellows.runtime.files.StoredFile;
import dev.bellows.runtime.sql.SqlEngine.ParquetTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A task's share of some Parquet files as a view, so that DuckDB reads only the columns and row groups that it needs. */
final class ParquetView {
    private static final String ROW_GROUPS = """
            SELECT min(row_group_num_rows),
                   min(CASE WHEN dictionary_page_offset > 0 THEN least(dictionary_page_offset, data_page_offset)
                            ELSE data_page_offset END),
                   sum(total_compressed_size)::BIGINT
            FROM parquet_metadata(%s) GROUP BY row_group_id ORDER BY row_group_id""";

    private ParquetView() {}

    /** Returns the files that the view reads. */
    static List<String> create(Database database, ParquetTable table) throws SQLException {
        List<String> selects = new ArrayList<>();
        selects.add("SELECT * FROM " + scan(List.of(table.sample().path())) + " WHERE false");
        List<String> wholeFiles = new ArrayList<>();
        for (Split split : table.splits()) {
            if (split.equals(Split.whole(split.file()))) {
                wholeFiles.add(split.file().path());
            } else {
                selects.add(selectPart(database, split));
            }
        }
        if (!wholeFiles.isEmpty()) {
            selects.add("SELECT * FROM " + scan(wholeFiles));
        }
        database.createViews(table.names(), String.join(" UNION ALL BY NAME ", selects));
        return Stream.concat(Stream.of(table.sample()), table.splits().stream().map(Split::file))
                .map(StoredFile::path)
                .toList();
    }

    private static String scan(List<String> paths) {
        return "read_parquet([" + paths.stream().map(Database::literal).collect(Collectors.joining(", "))
                + "], union_by_name = true, hive_partitioning = false)";
    }

    /** A split's row groups follow each other, so they are one range of row numbers. */
    private static String selectPart(Database database, Split split) throws SQLException {
        String path = split.file().path();
        long first = 0;
        long end = 0;
        try (ResultSet groups = database.stream(ROW_GROUPS.formatted(Database.literal(path)))) {
            var upToTheEnd = new Split(split.file(), 0, split.end());
            while (groups.next()) {
                long offset = groups.getLong(2);
                long length = groups.getLong(3);
                if (upToTheEnd.holdsMiddleOf(offset, length)) {
                    end += groups.getLong(1);
                    first += split.holdsMiddleOf(offset, length) ? 0 : groups.getLong(1);
                }
            }
        }
        return "SELECT * EXCLUDE (file_row_number) FROM read_parquet(" + Database.literal(path)
                + ", file_row_number = true, hive_partitioning = false) WHERE file_row_number >= " + first
                + " AND file_row_number < " + end;
    }
}
