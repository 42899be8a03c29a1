package dev.bellows.runtime.format.parquet;

import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.Values;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Hands records to the library, field by field, in the types that {@link Shape} chose for them. */
final class Shredder extends WriteSupport<Row> {
    private final MessageType type;
    private @Nullable RecordConsumer consumer;

    Shredder(MessageType type) {
        this.type = type;
    }

    @Override
    public WriteContext init(Configuration unused) {
        return new WriteContext(type, Map.of());
    }

    @Override
    public WriteContext init(ParquetConfiguration unused) {
        return new WriteContext(type, Map.of());
    }

    @Override
    public void prepareForWrite(RecordConsumer recordConsumer) {
        consumer = recordConsumer;
    }

    @Override
    public void write(Row row) {
        RecordConsumer out = Objects.requireNonNull(consumer);
        out.startMessage();
        writeFields(out, type, row::get);
        out.endMessage();
    }

    private static void writeFields(RecordConsumer out, GroupType group, Function<String, @Nullable Object> values) {
        for (int i = 0; i < group.getFieldCount(); i++) {
            String name = group.getFieldName(i);
            Object value = values.apply(name);
            if (value != null) {
                out.startField(name, i);
                if (group.getType(i).isPrimitive()) {
                    writeScalar(out, group.getType(i), value);
                } else {
                    writeGroup(out, group.getType(i).asGroupType(), value);
                }
                out.endField(name, i);
            }
        }
    }

    private static void writeGroup(RecordConsumer out, GroupType group, Object value) {
        out.startGroup();
        if (value instanceof Map<?, ?> map) {
            writeFields(out, group, map::get);
        } else if (value instanceof List<?> list && !list.isEmpty()) {
            out.startField(group.getFieldName(0), 0);
            for (Object element : list) {
                out.startGroup();
                writeFields(out, group.getType(0).asGroupType(), name -> element);
                out.endGroup();
            }
            out.endField(group.getFieldName(0), 0);
        }
        out.endGroup();
    }

    private static void writeScalar(RecordConsumer out, Type type, Object value) {
        LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
        if (LogicalTypeAnnotation.stringType().equals(meaning)) {
            out.addBinary(Binary.fromString(Values.plainText(value)));
        } else if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
            BigDecimal scaled = Values.toDecimal((Number) value).setScale(decimal.getScale());
            out.addBinary(Binary.fromConstantByteArray(scaled.unscaledValue().toByteArray()));
        } else if (meaning instanceof TimestampLogicalTypeAnnotation timestamp) {
            long perSecond = timestamp.getUnit() == LogicalTypeAnnotation.TimeUnit.NANOS ? 1_000_000_000 : 1_000_000;
            var time = (Instant) value;
            out.addLong(time.getEpochSecond() * perSecond + time.getNano() / (1_000_000_000 / perSecond));
        } else {
            switch (type.asPrimitiveType().getPrimitiveTypeName()) {
                case BOOLEAN -> out.addBoolean((Boolean) value);
                case INT32 -> out.addInteger(Math.toIntExact(((LocalDate) value).toEpochDay()));
                case INT64 -> out.addLong((Long) value);
                case DOUBLE -> out.addDouble(((Number) value).doubleValue());
                case BINARY -> out.addBinary(Binary.fromConstantByteArray((byte[]) value));
                case FLOAT, INT96, FIXED_LEN_BYTE_ARRAY -> throw new IllegalStateException("no shape has " + type);
            }
        }
    }
}
