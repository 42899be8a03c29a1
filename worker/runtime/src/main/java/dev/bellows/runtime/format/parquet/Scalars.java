package dev.bellows.runtime.format.parquet;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** What a primitive column's stored values stand for. A time of day and a UUID become strings. */
final class Scalars {
    private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;

    private Scalars() {}

    static LongFunction<Object> ofIntegers(PrimitiveType type) {
        LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
        if (meaning instanceof DateLogicalTypeAnnotation) {
            return LocalDate::ofEpochDay;
        }
        if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
            return unscaled -> BigDecimal.valueOf(unscaled, decimal.getScale());
        }
        if (meaning instanceof TimestampLogicalTypeAnnotation timestamp) {
            return count -> Instant.EPOCH.plus(count, unit(timestamp.getUnit()));
        }
        if (meaning instanceof TimeLogicalTypeAnnotation time) {
            return count -> LocalTime.MIDNIGHT.plus(count, unit(time.getUnit())).toString();
        }
        if (meaning instanceof IntLogicalTypeAnnotation integer && !integer.isSigned()) {
            return integer.getBitWidth() < Long.SIZE ? bits -> Integer.toUnsignedLong((int) bits) : Scalars::unsigned;
        }
        return Long::valueOf;
    }

    private static Object unsigned(long bits) {
        if (bits < 0) {
            return new BigDecimal(Long.toUnsignedString(bits));
        }
        return bits;
    }

    private static ChronoUnit unit(LogicalTypeAnnotation.TimeUnit unit) {
        return switch (unit) {
            case MILLIS -> ChronoUnit.MILLIS;
            case MICROS -> ChronoUnit.MICROS;
            case NANOS -> ChronoUnit.NANOS;
        };
    }

    static Function<Binary, Object> ofBinaries(PrimitiveType type) {
        LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
        if (type.getPrimitiveTypeName() == PrimitiveTypeName.INT96) {
            return Scalars::legacyTimestamp;
        }
        if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
            return unscaled -> new BigDecimal(new BigInteger(unscaled.getBytes()), decimal.getScale());
        }
        if (LogicalTypeAnnotation.uuidType().equals(meaning)
                || LogicalTypeAnnotation.float16Type().equals(meaning)) {
            Function<Binary, String> text = type.stringifier()::stringify;
            return LogicalTypeAnnotation.uuidType().equals(meaning)
                    ? text::apply
                    : text.andThen(Double::valueOf)::apply;
        }
        boolean isText = LogicalTypeAnnotation.stringType().equals(meaning)
                || LogicalTypeAnnotation.enumType().equals(meaning)
                || LogicalTypeAnnotation.jsonType().equals(meaning);
        return isText ? Binary::toStringUsingUTF8 : Binary::getBytes;
    }

    /** Spark's default: nanoseconds of the day, then the Julian day. */
    private static Instant legacyTimestamp(Binary value) {
        ByteBuffer bytes = ByteBuffer.wrap(value.getBytes()).order(ByteOrder.LITTLE_ENDIAN);
        return Instant.EPOCH.plusNanos(bytes.getLong()).plus(bytes.getInt() - JULIAN_DAY_OF_EPOCH, ChronoUnit.DAYS);
    }
}
