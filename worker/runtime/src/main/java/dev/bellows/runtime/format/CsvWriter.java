package dev.bellows.runtime.format;

import dev.bellows.runtime.row.Field;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.Schema;
import dev.bellows.runtime.row.SchemaCache;
import dev.bellows.runtime.row.Values;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** RFC 4180 with a header and LF line ends. */
final class CsvWriter implements RecordWriter {
    private final OutputStream out;
    private final Field[] columns;
    private final SchemaCache<Boolean> fits;
    private final StringBuilder line = new StringBuilder();

    CsvWriter(OutputStream out, Schema header) throws IOException {
        this.out = out;
        this.columns = Field.all(header.names());
        this.fits = new SchemaCache<>(schema -> header.with(schema.names()).size() == header.size());
        for (int i = 0; i < header.size(); i++) {
            append(line, i, header.name(i));
        }
        endLine();
    }

    @Override
    public boolean write(Row row) throws IOException {
        if (!fits.get(row.schema())) {
            return false;
        }
        for (int i = 0; i < columns.length; i++) {
            append(line, i, columns[i].of(row));
        }
        endLine();
        return true;
    }

    private void endLine() throws IOException {
        if (line.length() < columns.length) {
            // Readers skip a row of bare delimiters.
            line.insert(0, "\"\"");
        }
        out.write(line.append('\n').toString().getBytes(StandardCharsets.UTF_8));
        line.setLength(0);
    }

    static void append(StringBuilder line, int column, @Nullable Object value) {
        if (column > 0) {
            line.append(',');
        }
        String text = Values.plainText(value);
        if (needsQuotes(text)) {
            line.append('"').append(text.replace("\"", "\"\"")).append('"');
        } else {
            line.append(text);
        }
    }

    /** Other delimiters and outer spaces are quoted too, so that no reader has to guess. */
    private static boolean needsQuotes(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (",\"\r\n;\t|".indexOf(text.charAt(i)) >= 0) {
                return true;
            }
        }
        return text.startsWith(" ") || text.endsWith(" ");
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
