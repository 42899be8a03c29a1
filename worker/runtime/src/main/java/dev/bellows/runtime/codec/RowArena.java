package dev.bellows.runtime.codec;

import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.Schema;
import dev.bellows.runtime.row.SchemaCache;
import dev.bellows.runtime.row.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Records kept encoded in memory, where they take a fraction of the room, and read back by number. */
public final class RowArena {
    private final ByteSink out = new ByteSink();
    private final ByteSource in = new ByteSource();
    private final List<Schema> shapes = new ArrayList<>();
    private final SchemaCache<Integer> shapeNumbers = new SchemaCache<>(this::addShape);
    private int[] starts = new int[16];
    private int size;
    private long shapeBytes;

    /** Gives the record's number. They count up from 0. */
    public int add(Row row) {
        if (size == starts.length) {
            starts = Arrays.copyOf(starts, 2 * size);
        }
        starts[size] = out.size();
        out.writeUnsigned(shapeNumbers.get(row.schema()));
        for (int i = 0; i < row.size(); i++) {
            ValueCodec.write(out, row.get(i));
        }
        return size++;
    }

    public Row get(int number) {
        in.reset(out.array(), starts[number], out.size() - starts[number]);
        return ValueCodec.readRow(in, shapes.get((int) in.readUnsigned()));
    }

    public long bytesUsed() {
        return out.size() + (long) Integer.BYTES * size + shapeBytes;
    }

    private int addShape(Schema schema) {
        shapes.add(schema);
        shapeBytes += Values.heapBytes(schema.names());
        return shapes.size() - 1;
    }
}
