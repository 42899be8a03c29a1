package dev.bellows.runtime.step;

import dev.bellows.runtime.row.Schema;
import dev.bellows.runtime.row.SchemaCache;
import java.util.List;

/** Where some fields go in a record of a given shape: in their old place if it has them, or else at its end. */
final class FieldPositions {
    final Schema schema;
    final int[] positions;

    private FieldPositions(Schema from, List<String> fields) {
        schema = from.with(fields);
        positions = new int[fields.size()];
        for (int i = 0; i < positions.length; i++) {
            positions[i] = schema.indexOf(fields.get(i));
        }
    }

    static SchemaCache<FieldPositions> by(List<String> fields) {
        return new SchemaCache<>(from -> new FieldPositions(from, fields));
    }
}
