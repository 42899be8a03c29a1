package dev.bellows.runtime.format.parquet;

import dev.bellows.runtime.files.FileStore;
import dev.bellows.runtime.files.Split;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.Schema;
import java.io.Closeable;
import java.io.IOException;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** The records of the row groups whose middles lie in a split. It holds one row group in memory, still packed. */
public final class ParquetRows implements Closeable {
    private final StoreInput input;
    private final ParquetFileReader file;
    private final MessageType type;
    private final Schema schema;
    private final Materializer materializer;
    private @Nullable RecordReader<Row> group;
    private long leftInGroup;
    private long number;

    public ParquetRows(FileStore store, Split split) throws IOException {
        input = new StoreInput(store, split.file());
        try {
            file = ParquetFileReader.open(
                    input,
                    ParquetReadOptions.builder(new PlainParquetConfiguration())
                            .withCodecFactory(new PageCodecs())
                            .usePageChecksumVerification(true)
                            .withRange(split.start(), split.end())
                            .build());
        } catch (IOException | RuntimeException e) {
            throw input.explained(e);
        }
        try {
            requireChunksWithin(split.file().size());
            type = file.getFileMetaData().getSchema();
            schema = Schema.of(type.getFields().stream().map(Type::getName).toList());
            materializer = new Materializer();
        } catch (RuntimeException e) {
            file.close();
            throw input.explained(e);
        }
    }

    /** The library takes memory for a chunk before it reads it. */
    private void requireChunksWithin(long fileSize) {
        for (BlockMetaData rowGroup : file.getRowGroups()) {
            if (rowGroup.getColumns().stream().anyMatch(chunk -> chunk.getTotalSize() > fileSize)) {
                throw new IllegalArgumentException("its footer names a column that is larger than the file");
            }
        }
    }

    public Schema schema() {
        return schema;
    }

    /** The last record's place in the file, from 1. */
    public long number() {
        return number;
    }

    /** Null at the end. */
    public @Nullable Row next() throws IOException {
        try {
            while (group == null || leftInGroup == 0) {
                group = null;
                PageReadStore pages = file.readNextRowGroup();
                if (pages == null) {
                    return null;
                }
                leftInGroup = pages.getRowCount();
                number = pages.getRowIndexOffset().orElse(number);
                group = new ColumnIOFactory(file.getFileMetaData().getCreatedBy())
                        .getColumnIO(type)
                        .getRecordReader(new CheckedPages(pages), materializer);
            }
            leftInGroup--;
            number++;
            return group.read();
        } catch (IOException | RuntimeException e) {
            throw input.explained(e);
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private final class Materializer extends RecordMaterializer<Row> {
        private Row current = Row.EMPTY;
        private final Assembler root = Assembler.of(type, values -> current = new Row(schema, values));

        @Override
        public Row getCurrentRecord() {
            return current;
        }

        @Override
        public GroupConverter getRootConverter() {
            return root;
        }
    }
}
