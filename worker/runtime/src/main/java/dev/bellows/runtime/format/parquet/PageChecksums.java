package dev.bellows.runtime.format.parquet;

import dev.bellows.runtime.files.FileStore;
import dev.bellows.runtime.files.Split;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.SeekableInputStream;

/** Verifies the page checksums of a file that DuckDB will read, because DuckDB ignores them. It unpacks nothing. */
public final class PageChecksums {
    /** A file ends with its footer, the footer's length and the four letters PAR1. */
    private static final int TAIL_BYTES = 8;

    private final SeekableInputStream in;
    private final byte[] buffer = new byte[64 << 10];

    private PageChecksums(SeekableInputStream in) {
        this.in = in;
    }

    /** Covers the column chunks whose middles lie in the split, so a file's splits together cover each once. */
    public static void verify(FileStore store, Split split) throws IOException {
        var input = new StoreInput(store, split.file());
        try (SeekableInputStream in = input.newStream()) {
            new PageChecksums(in).verifyChunks(split);
        } catch (IOException | RuntimeException e) {
            throw input.explained(e);
        }
    }

    private void verifyChunks(Split split) throws IOException {
        for (RowGroup group : footer(split.file().size()).getRow_groups()) {
            for (ColumnChunk chunk : group.getColumns()) {
                ColumnMetaData column = chunk.getMeta_data();
                long start = column.getDictionary_page_offset() > 0
                        ? Math.min(column.getDictionary_page_offset(), column.getData_page_offset())
                        : column.getData_page_offset();
                if (column.getNum_values() > 0 && split.holdsMiddleOf(start, column.getTotal_compressed_size())) {
                    verifyPages(column, start);
                }
            }
        }
    }

    private FileMetaData footer(long fileSize) throws IOException {
        if (fileSize < TAIL_BYTES) {
            throw new IOException("it is too short");
        }
        in.seek(fileSize - TAIL_BYTES);
        in.readFully(buffer, 0, TAIL_BYTES);
        int length = Integer.reverseBytes(ByteBuffer.wrap(buffer).getInt());
        if (length <= 0 || length > fileSize - TAIL_BYTES) {
            throw new IOException("it does not end with a footer");
        }
        in.seek(fileSize - TAIL_BYTES - length);
        return Util.readFileMetaData(in);
    }

    /** A writer gives a checksum to every page or to none, so a chunk without them costs one header. */
    private void verifyPages(ColumnMetaData column, long start) throws IOException {
        in.seek(start);
        while (in.getPos() < start + column.getTotal_compressed_size()) {
            PageHeader page = Util.readPageHeader(in);
            if (!page.isSetCrc()) {
                return;
            }
            var checksum = new CRC32();
            for (int left = page.getCompressed_page_size(); left > 0; left -= buffer.length) {
                int length = Math.min(left, buffer.length);
                in.readFully(buffer, 0, length);
                checksum.update(buffer, 0, length);
            }
            if ((int) checksum.getValue() != page.getCrc()) {
                throw new IOException(
                        "a page of column " + String.join(".", column.getPath_in_schema()) + " fails its checksum");
            }
        }
    }
}
