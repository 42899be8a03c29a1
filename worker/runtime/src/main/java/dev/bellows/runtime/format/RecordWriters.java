package dev.bellows.runtime.format;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.bellows.model.graph.Format;
import dev.bellows.runtime.row.JsonValues;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.Schema;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Opens the files of one step. Each has at least the columns of those before it, so that few more are needed. */
public final class RecordWriters {
    private static final int BUFFER_BYTES = 32 << 10;

    private final Format format;
    private final Compression compression;
    private Schema columns = Schema.EMPTY;

    public RecordWriters(Format format, Compression compression) {
        this.format = format;
        this.compression = compression;
    }

    public String extension() {
        return FileFormats.extension(format) + compression.extension();
    }

    /** Throws {@link BadRecordException} for a record that no file of this format can hold. */
    public void check(Row row) {
        if (format == Format.TEXT) {
            RecordFormat.onlyValue(row, TextParser.SCHEMA.name(0));
        }
    }

    /** Starts a file that will take {@code first}, though it does not write it. */
    RecordWriter open(OutputStream file, Row first) throws IOException {
        var out = new BufferedOutputStream(compression.pack(file), BUFFER_BYTES);
        return switch (format) {
            case TEXT -> new TextWriter(out);
            case JSON_LINES ->
                new JsonLinesWriter(JsonValues.FACTORY.createGenerator(out).setRootValueSeparator(null));
            case CSV -> {
                columns = columns.with(first.schema().names());
                yield new CsvWriter(out, columns);
            }
            case PARQUET, BYTES -> throw new IllegalArgumentException(format + " is not a format of text files");
        };
    }

    private record TextWriter(OutputStream out) implements RecordWriter {
        @Override
        public boolean write(Row row) throws IOException {
            out.write(RecordFormat.line(row));
            out.write('\n');
            return true;
        }

        @Override
        public void close() throws IOException {
            out.close();
        }
    }

    private record JsonLinesWriter(JsonGenerator json) implements RecordWriter {
        @Override
        public boolean write(Row row) throws IOException {
            RecordFormat.writeObject(json, row);
            json.writeRaw('\n');
            return true;
        }

        @Override
        public void close() throws IOException {
            json.close();
        }
    }
}
