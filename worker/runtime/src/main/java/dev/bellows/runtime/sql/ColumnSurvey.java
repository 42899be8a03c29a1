package dev.bellows.runtime.sql;

import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.SchemaCache;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Learns the columns of the records that pass one point. */
final class ColumnSurvey {
    private final Map<String, Slot> slots = new LinkedHashMap<>();
    private final SchemaCache<Slot[]> slotsBySchema = new SchemaCache<>(schema -> schema.names().stream()
            .map(name -> slots.computeIfAbsent(name, absent -> new Slot()))
            .toArray(Slot[]::new));

    void see(Row row) {
        Slot[] fields = slotsBySchema.get(row.schema());
        for (int i = 0; i < fields.length; i++) {
            fields[i].type = fields[i].type.admitting(row.get(i));
        }
    }

    List<Column> columns() {
        return slots.entrySet().stream()
                .map(slot -> new Column(slot.getKey(), slot.getValue().type))
                .toList();
    }

    private static final class Slot {
        ValueType type = ValueType.UNKNOWN;
    }
}
