package dev.bellows.runtime.keyed.aggregate;

import dev.bellows.model.graph.Aggregation;
import dev.bellows.runtime.codec.KeyEncoder;
import dev.bellows.runtime.keyed.KeyBatch;
import dev.bellows.runtime.keyed.KeyTable;
import dev.bellows.runtime.keyed.Workspace;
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
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The groups that are in memory. Their records, partial or final, have the key's fields and then the aggregates.
 *
 * <p>A record is judged at once, so that its fault is its own. Its key and values then wait for a full {@link KeyBatch}.
 */
final class Groups {
    private final Aggregates aggregates;
    private final KeyEncoder key;
    private final Field[] keyFields;
    private final Schema schema;
    private final long limitBytes;
    private Contents contents;
    private boolean full;

    private final KeyBatch waitingKeys = new KeyBatch();
    /** For each aggregate, a value for each waiting key. */
    private final @Nullable Object[][] waitingValues;
    /** Keys as they came, where their canonical form would change a type: a decimal must stay one. */
    private final Map<Integer, List<?>> waitingSpellings = new HashMap<>();

    private final int[] numbers = new int[KeyBatch.CAPACITY];
    private boolean waitingArePartials;

    Groups(List<String> keyNames, Map<String, Aggregation> fields, Workspace workspace) {
        aggregates = new Aggregates(fields);
        key = new KeyEncoder(keyNames);
        keyFields = Field.all(keyNames);
        List<String> names = new ArrayList<>(keyNames);
        names.addAll(aggregates.names());
        schema = Schema.of(names);
        limitBytes = workspace.tableBytes();
        contents = new Contents(aggregates);
        waitingValues = new Object[fields.size()][KeyBatch.CAPACITY];
    }

    void add(Row record) {
        expectPartials(false);
        enqueue(record, aggregates.argumentsOf(record));
    }

    /** Adds the record to each of these groups, and not to that of its own fields. */
    void add(Row record, List<Row> keys) {
        expectPartials(false);
        @Nullable Object[] arguments = aggregates.argumentsOf(record);
        keys.forEach(groupKey -> enqueue(groupKey, arguments));
    }

    void merge(Row partial) {
        expectPartials(true);
        enqueue(partial, aggregates.partialsIn(partial));
    }

    private void expectPartials(boolean partials) {
        if (partials != waitingArePartials) {
            applyWaiting();
            waitingArePartials = partials;
        }
    }

    private void enqueue(Row keyed, @Nullable Object[] values) {
        int position = waitingKeys.size();
        if (!key.encode(keyed).isExact()) {
            waitingSpellings.put(position, Arrays.asList(Field.valuesOf(keyFields, keyed)));
        }
        long bytes = 0;
        for (int i = 0; i < values.length; i++) {
            waitingValues[i][position] = values[i];
            bytes += Values.heapBytes(values[i]);
        }
        waitingKeys.add(key, bytes);
        if (waitingKeys.isFull()) {
            applyWaiting();
        }
    }

    private void applyWaiting() {
        contents.table.findOrAdd(waitingKeys, numbers);
        contents.makeRoom();
        if (!waitingSpellings.isEmpty()) {
            waitingSpellings.forEach((position, spelling) -> contents.keepWidestSpelling(numbers[position], spelling));
            waitingSpellings.clear();
        }
        for (int i = 0; i < waitingValues.length; i++) {
            apply(contents.accumulators[i], waitingValues[i]);
        }
        waitingKeys.clear();
        // One group is never too many: nothing could be gained by spilling it.
        full = contents.table.size() > 1 && contents.bytesUsed() > limitBytes;
    }

    private void apply(Accumulator accumulator, @Nullable Object[] values) {
        for (int i = 0; i < waitingKeys.size(); i++) {
            Object value = values[i];
            values[i] = null;
            if (value != null && waitingArePartials) {
                accumulator.merge(numbers[i], value);
            } else if (value != null) {
                accumulator.add(numbers[i], value);
            }
        }
    }

    boolean isFull() {
        return full;
    }

    RowCursor takePartials() {
        return take(Accumulator::partial);
    }

    RowCursor takeResults() {
        return take(Accumulator::result);
    }

    private RowCursor take(Aggregates.Reading reading) {
        applyWaiting();
        Contents taken = contents;
        contents = new Contents(aggregates);
        full = false;
        Iterator<List<@Nullable Object>> keys = taken.table.keys();
        return new RowCursor() {
            private int next;

            @Override
            public @Nullable Row next() {
                if (!keys.hasNext()) {
                    return null;
                }
                int group = next++;
                return toRow(taken.spelling(group, keys.next()), taken.accumulators, group, reading);
            }
        };
    }

    private Row toRow(List<?> keyValues, Accumulator[] accumulators, int group, Aggregates.Reading reading) {
        @Nullable Object[] values = new Object[schema.size()];
        for (int i = 0; i < keyFields.length; i++) {
            values[i] = keyValues.get(i);
        }
        try {
            for (int i = 0; i < accumulators.length; i++) {
                values[keyFields.length + i] = reading.of(accumulators[i], group);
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
        private final Map<Integer, List<?>> spellings = new HashMap<>();
        private long spellingBytes;
        private int capacity = KeyBatch.CAPACITY;

        Contents(Aggregates aggregates) {
            accumulators = aggregates.newAccumulators(capacity);
        }

        void makeRoom() {
            if (table.size() > capacity) {
                capacity *= 2;
                for (Accumulator accumulator : accumulators) {
                    accumulator.grow(capacity);
                }
            }
        }

        /** Any spelling is wider than the canonical one of a key that has only ints. */
        void keepWidestSpelling(int group, List<?> key) {
            List<?> known = spellings.get(group);
            if (known == null || Values.compareSpellings(key, known) > 0) {
                spellings.put(group, key);
                spellingBytes += Values.heapBytes(key) - Values.heapBytes(known);
            }
        }

        List<?> spelling(int group, List<?> canonical) {
            return spellings.isEmpty() ? canonical : spellings.getOrDefault(group, canonical);
        }

        long bytesUsed() {
            long bytes = table.bytesUsed() + spellingBytes;
            for (Accumulator accumulator : accumulators) {
                bytes += accumulator.bytesUsed(table.size());
            }
            return bytes;
        }
    }
}
