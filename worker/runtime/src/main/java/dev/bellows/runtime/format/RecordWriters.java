package dev.bellows.runtime.format;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.bellows.model.graph.Format;
import dev.bellows.model.graph.FormulaEscape;
import dev.bellows.runtime.files.Compression;
import dev.bellows.runtime.format.parquet.ParquetFile;
import dev.bellows.runtime.format.text.SingleRecords;
import dev.bellows.runtime.keyed.Workspace;
import dev.bellows.runtime.row.BadRecordException;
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
    private final FormulaEscape escapeFormulas;
    private final Compression compression;
    private final Workspace workspace;
    private final ParquetFile.Columns parquetColumns = new ParquetFile.Columns();
    private Schema columns = Schema.EMPTY;

    public RecordWriters(Format format, FormulaEscape escapeFormulas, Compression compression, Workspace workspace) {
        this.workspace = workspace;
        this.format = format;
        this.escapeFormulas = escapeFormulas;
        this.compression = compression;
    }

    public String extension() {
        return extension(format, compression);
    }

    public static String extension(Format format, Compression compression) {
        return FileFormats.extension(format) + (format == Format.PARQUET ? "" : compression.extension());
    }

    /** Notes a record that will be written, or throws {@link BadRecordException} if the format cannot hold it. */
    public void admit(Row row) {
        if (format == Format.TEXT) {
            RecordFormat.onlyValue(row, SingleRecords.LINE);
        } else if (row.size() == 0 && format != Format.JSON_LINES) {
            throw new BadRecordException("a table cannot hold a record with no fields");
        } else if (format == Format.PARQUET) {
            parquetColumns.see(row);
        }
    }

    /** Starts a file that will take {@code first}, though it does not write it. */
    RecordWriter open(OutputStream file, Row first) throws IOException {
        if (format == Format.PARQUET) {
            return new ParquetWriter(new ParquetFile(file, parquetColumns, compression, workspace));
        }
        var out = new BufferedOutputStream(compression.pack(file), BUFFER_BYTES);
        return switch (format) {
            case TEXT -> new TextWriter(out);
            case JSON_LINES ->
                new JsonLinesWriter(JsonValues.FACTORY.createGenerator(out).setRootValueSeparator(null));
            case CSV -> {
                columns = columns.with(first.schema().names());
                yield new CsvWriter(out, columns, escapeFormulas);
            }
            case PARQUET, BYTES -> throw new IllegalArgumentException(format + " is not a format of text files");
        };
    }

    private record ParquetWriter(ParquetFile file) implements RecordWriter {
        @Override
        public boolean write(Row row) {
            file.add(row);
            return true;
        }

        @Override
        public void finish() throws IOException {
            file.finish();
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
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
