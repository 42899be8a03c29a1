package dev.bellows.runtime.edge;

import dev.bellows.runtime.codec.RowDecoder;
import dev.bellows.runtime.codec.RowEncoder;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.RowCursor;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows that are written once and read any number of times. All but the last few wait in a file. */
public final class RowSpool implements Closeable {
    private static final int BLOCK_BYTES = 60 << 10;

    private final Path path;
    private final RowEncoder block = new RowEncoder();
    private final List<Long> offsets = new ArrayList<>(List.of(0L));
    private @Nullable FileChannel file;

    public RowSpool(Path path) {
        this.path = path;
    }

    /** A record past the limits is a bad one. */
    public void add(Row row) {
        block.write(row);
        if (block.size() < BLOCK_BYTES) {
            return;
        }
        try {
            FileChannel out = file();
            for (ByteBuffer bytes = ByteBuffer.wrap(block.array(), 0, block.size()); bytes.hasRemaining(); ) {
                out.write(bytes);
            }
            offsets.add(out.position());
            block.reset();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public RowCursor read() {
        PrimitiveIterator.OfInt blocks = IntStream.range(0, offsets.size()).iterator();
        return RowCursor.concat(() -> {
            if (!blocks.hasNext()) {
                return null;
            }
            int number = blocks.nextInt();
            byte[] bytes = blocks.hasNext() ? stored(number) : block.toBytes();
            return new RowDecoder().reset(bytes, 0, bytes.length);
        });
    }

    private byte[] stored(int number) {
        long start = offsets.get(number);
        ByteBuffer bytes = ByteBuffer.allocate((int) (offsets.get(number + 1) - start));
        try {
            while (bytes.hasRemaining()) {
                if (file().read(bytes, start + bytes.position()) < 0) {
                    throw new EOFException(path.toString());
                }
            }
            return bytes.array();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private FileChannel file() throws IOException {
        if (file == null) {
            file = FileChannel.open(
                    path,
                    StandardOpenOption.CREATE_NEW,
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        }
        return file;
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }
}
