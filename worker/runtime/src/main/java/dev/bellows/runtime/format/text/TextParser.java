package dev.bellows.runtime.format.text;

import dev.bellows.runtime.format.value.Utf8;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.Schema;

/** Each line, blank ones too, as a record with one field. */
record TextParser(RowScanner scanner) implements RowParser {
    static final Schema SCHEMA = Schema.of(SingleRecords.LINE);

    @Override
    public Schema schema() {
        return SCHEMA;
    }

    @Override
    public Row parse() {
        return new Row(SCHEMA, new Object[] {Utf8.decode(scanner.bytes, scanner.start, scanner.end)});
    }
}
