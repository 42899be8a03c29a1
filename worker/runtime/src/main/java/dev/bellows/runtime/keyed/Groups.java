package dev.bellows.runtime.keyed;

import dev.bellows.model.graph.Aggregation;
import dev.bellows.runtime.codec.KeyEncoder;
import dev.bellows.runtime.row.BadRecordException;
import dev.bellows.runtime.row.Field;
import dev.bellows.runtime.row.JsonValues;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.RowCursor;
import dev.bellows.runtime.row.Schema;
import dev.bellows.runtime.row.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The groups that are in memory. Their records, partial or final, have the key's fields and then the aggregates. */
final class Groups {
    private static final int FIRST_CAPACITY = 16;

    private final Aggregates aggregates;
    private final KeyEncoder key;
    private final Field[] keyFields;
    private final Schema schema;
    private final long limitBytes;
    private Contents contents;

    Groups(List<String> keyNames, Map<String, Aggregation> fields, Workspace workspace) {
        aggregates = new Aggregates(fields);
        key = new KeyEncoder(keyNames);
        keyFields = Field.all(keyNames);
        List<String> names = new ArrayList<>(keyNames);
        names.addAll(aggregates.names());
        schema = Schema.of(names);
        limitBytes = workspace.tableBytes();
        contents = new Contents(aggregates);
    }

    void add(Row record) {
        aggregates.evaluate(record);
        aggregates.addEvaluated(contents.accumulators, groupOf(record));
    }

    /** Adds the record to each of these groups, and not to that of its own fields. */
    void add(Row record, List<Row> keys) {
        aggregates.evaluate(record);
        for (Row groupKey : keys) {
            aggregates.addEvaluated(contents.accumulators, groupOf(groupKey));
        }
    }

    void merge(Row partial) {
        aggregates.merge(contents.accumulators, groupOf(partial), partial);
    }

    private int groupOf(Row row) {
        int known = contents.table.size();
        int group = contents.table.findOrAdd(key.encode(row));
        if (group == known) {
            contents.makeRoom(group);
            if (!key.isExact()) {
                contents.keepKey(
                        group,
                        Arrays.stream(keyFields)
                                .<@Nullable Object>map(field -> field.of(row))
                                .toList());
            }
        }
        return group;
    }

    /** One group is never too many: nothing could be gained by spilling it. */
    boolean isFull() {
        return contents.table.size() > 1 && contents.bytesUsed() > limitBytes;
    }

    RowCursor takePartials() {
        return take(Accumulator::partial);
    }

    RowCursor takeResults() {
        return take(Accumulator::result);
    }

    private RowCursor take(Aggregates.Reading reading) {
        Contents taken = contents;
        contents = new Contents(aggregates);
        return new RowCursor() {
            private int next;

            @Override
            public @Nullable Row next() {
                return next < taken.table.size() ? toRow(taken, next++, reading) : null;
            }
        };
    }

    private Row toRow(Contents from, int group, Aggregates.Reading reading) {
        @Nullable Object[] values = new Object[schema.size()];
        List<?> keyValues = from.key(group);
        for (int i = 0; i < keyFields.length; i++) {
            values[i] = keyValues.get(i);
        }
        try {
            for (int i = 0; i < from.accumulators.length; i++) {
                values[keyFields.length + i] = reading.of(from.accumulators[i], group);
            }
        } catch (BadRecordException e) {
            String keyText = JsonValues.toJson(keyValues);
            throw new BadRecordException(e.reason() + (keyValues.isEmpty() ? "" : ", for the key " + keyText), keyText);
        }
        return new Row(schema, values);
    }

    private static final class Contents {
        final KeyTable table = new KeyTable();
        final Accumulator[] accumulators;

        /** Keys as they first came, where their canonical form would change a type: a decimal must stay one. */
        private final Map<Integer, List<?>> keptKeys = new HashMap<>();

        private long keptBytes;
        private int capacity = FIRST_CAPACITY;

        Contents(Aggregates aggregates) {
            accumulators = aggregates.newAccumulators(capacity);
        }

        void makeRoom(int group) {
            if (group == capacity) {
                capacity *= 2;
                for (Accumulator accumulator : accumulators) {
                    accumulator.grow(capacity);
                }
            }
        }

        void keepKey(int group, List<?> values) {
            keptKeys.put(group, values);
            keptBytes += Values.heapBytes(values);
        }

        List<?> key(int group) {
            List<?> kept = keptKeys.isEmpty() ? null : keptKeys.get(group);
            return kept != null ? kept : table.values(group);
        }

        long bytesUsed() {
            long bytes = table.bytesUsed() + keptBytes;
            for (Accumulator accumulator : accumulators) {
                bytes += accumulator.bytesUsed(table.size());
            }
            return bytes;
        }
    }
}
