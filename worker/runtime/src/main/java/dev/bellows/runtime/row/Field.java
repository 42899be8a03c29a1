package dev.bellows.runtime.row;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one field by name, and remembers where it was. For one thread. */
public final class Field {
    private final String name;
    private Schema schema = Schema.EMPTY;
    private int index = -1;

    public Field(String name) {
        this.name = name;
    }

    public static Field[] all(List<String> names) {
        Field[] fields = new Field[names.size()];
        for (int i = 0; i < fields.length; i++) {
            fields[i] = new Field(names.get(i));
        }
        return fields;
    }

    /** Null when the record has no such field. */
    @SuppressWarnings("ReferenceEquality") // An equal schema only costs a second look-up.
    public @Nullable Object of(Row row) {
        if (row.schema() != schema) {
            schema = row.schema();
            index = schema.indexOf(name);
        }
        return index < 0 ? null : row.get(index);
    }
}
