package dev.bellows.runtime.format.parquet;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.DOUBLE;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;

import dev.bellows.runtime.row.ValueKind;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** All that has been seen in one column, and so the type that holds it without loss. Failing any other, that is text. */
final class Shape {
    private static final int MOST_STRUCT_FIELDS = 1_000;
    /** The widest decimal that Spark, DuckDB and Arrow all read. */
    private static final int DECIMAL_DIGITS = 38;

    private static final long LARGEST_EXACT_IN_DOUBLE = 1L << 53;
    private static final long SECONDS_THAT_FIT_AS_NANOS = Long.MAX_VALUE / 1_000_000_000 - 1;

    private final Set<ValueKind> kinds = EnumSet.noneOf(ValueKind.class);
    private final Map<String, Shape> fields = new LinkedHashMap<>();
    private @Nullable Shape element;
    private boolean hasDouble;
    private boolean hasDecimal;
    private long largest;
    private int scale;
    private int wholeDigits;
    private boolean hasNanos;

    void see(@Nullable Object value) {
        if (value == null) {
            return;
        }
        kinds.add(ValueKind.of(value));
        if (value instanceof Long number) {
            largest = Math.max(largest, number == Long.MIN_VALUE ? Long.MAX_VALUE : Math.abs(number));
        } else if (value instanceof Double) {
            hasDouble = true;
        } else if (value instanceof BigDecimal number) {
            hasDecimal = true;
            scale = Math.max(scale, number.scale());
            wholeDigits = Math.max(wholeDigits, number.precision() - number.scale());
        } else if (value instanceof Instant time) {
            hasNanos |= time.getNano() % 1_000 != 0;
            largest = Math.max(largest, Math.abs(time.getEpochSecond()));
        } else if (value instanceof List<?> list) {
            list.forEach(element()::see);
        } else if (value instanceof Map<?, ?> map && fields.size() <= MOST_STRUCT_FIELDS) {
            map.forEach((name, field) ->
                    fields.computeIfAbsent((String) name, absent -> new Shape()).see(field));
        }
    }

    private Shape element() {
        if (element == null) {
            element = new Shape();
        }
        return element;
    }

    Type toType(String name) {
        if (kinds.size() > 1) {
            return text(name);
        }
        return switch (kinds.stream().findFirst().orElse(ValueKind.NULL)) {
            case NULL ->
                Types.optional(INT32).as(LogicalTypeAnnotation.unknownType()).named(name);
            case BOOL -> Types.optional(BOOLEAN).named(name);
            case NUMBER -> number(name);
            case STRING -> text(name);
            case DATE ->
                Types.optional(INT32).as(LogicalTypeAnnotation.dateType()).named(name);
            case TIMESTAMP -> timestamp(name);
            case BYTES -> Types.optional(BINARY).named(name);
            case LIST ->
                Types.optionalList().element(element().toType("element")).named(name);
            case MAP ->
                fields.isEmpty() || fields.size() > MOST_STRUCT_FIELDS
                        ? text(name)
                        : Types.optionalGroup()
                                .addFields(toTypes(fields).toArray(Type[]::new))
                                .named(name);
        };
    }

    static List<Type> toTypes(Map<String, Shape> fields) {
        return fields.entrySet().stream()
                .map(field -> field.getValue().toType(field.getKey()))
                .toList();
    }

    private Type number(String name) {
        if (hasDouble) {
            return hasDecimal || largest > LARGEST_EXACT_IN_DOUBLE
                    ? text(name)
                    : Types.optional(DOUBLE).named(name);
        }
        if (!hasDecimal) {
            return Types.optional(INT64).named(name);
        }
        long digits = (long) scale
                + Math.max(
                        wholeDigits, largest == 0 ? 0 : Long.toString(largest).length());
        return digits > DECIMAL_DIGITS
                ? text(name)
                : Types.optional(BINARY)
                        .as(LogicalTypeAnnotation.decimalType(scale, DECIMAL_DIGITS))
                        .named(name);
    }

    private Type timestamp(String name) {
        if (largest > SECONDS_THAT_FIT_AS_NANOS * (hasNanos ? 1 : 1_000)) {
            return text(name);
        }
        var unit = hasNanos ? LogicalTypeAnnotation.TimeUnit.NANOS : LogicalTypeAnnotation.TimeUnit.MICROS;
        return Types.optional(INT64)
                .as(LogicalTypeAnnotation.timestampType(true, unit))
                .named(name);
    }

    private static Type text(String name) {
        return Types.optional(BINARY).as(LogicalTypeAnnotation.stringType()).named(name);
    }
}
