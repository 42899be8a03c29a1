package dev.bellows.runtime.sql;

import dev.bellows.model.graph.ColumnType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The narrowest type that holds every value seen in a field.
 *
 * @param scale a decimal's digits after the point
 * @param parts a struct's fields, or a list's one element
 */
public record ValueType(Kind kind, int scale, List<Column> parts) {
    public static final ValueType UNKNOWN = of(Kind.UNKNOWN);

    private static final ValueType MIXED = of(Kind.MIXED);

    /** An object with more keys than this is being used as a map. */
    private static final int MOST_STRUCT_FIELDS = 200;

    public ValueType {
        parts = List.copyOf(parts);
    }

    public enum Kind {
        /** Only nulls so far. */
        UNKNOWN,
        BOOL,
        // The three kinds of number stand in the order in which they widen.
        INT,
        DECIMAL,
        DOUBLE,
        STRING,
        DATE,
        TIMESTAMP,
        BYTES,
        LIST,
        STRUCT,
        /** Values that share no type. */
        MIXED;

        boolean isNumber() {
            return this == INT || this == DECIMAL || this == DOUBLE;
        }
    }

    public static ValueType of(Kind kind) {
        return new ValueType(kind, 0, List.of());
    }

    public static ValueType decimal(int scale) {
        return new ValueType(Kind.DECIMAL, Math.max(0, scale), List.of());
    }

    static ValueType declared(ColumnType type) {
        return of(Kind.valueOf(type.name()));
    }

    public ValueType element() {
        return parts.get(0).type();
    }

    /** This type, widened if it must be to hold the value. The usual case makes no garbage. */
    ValueType admitting(@Nullable Object value) {
        if (value == null || kind == Kind.MIXED) {
            return this;
        }
        if (value instanceof BigDecimal number) {
            return kind == Kind.DECIMAL && number.scale() <= scale ? this : union(decimal(number.scale()));
        }
        if (value instanceof List<?> list) {
            ValueType element = UNKNOWN;
            for (Object item : list) {
                element = element.admitting(item);
            }
            return union(new ValueType(Kind.LIST, 0, List.of(new Column("item", element))));
        }
        if (value instanceof Map<?, ?> map) {
            List<Column> fields = new ArrayList<>();
            map.forEach((name, item) -> fields.add(new Column(name.toString(), UNKNOWN.admitting(item))));
            return union(struct(fields));
        }
        Kind found = scalarKind(value);
        return found == kind ? this : union(of(found));
    }

    private static Kind scalarKind(Object value) {
        if (value instanceof String) {
            return Kind.STRING;
        } else if (value instanceof Long) {
            return Kind.INT;
        } else if (value instanceof Double) {
            return Kind.DOUBLE;
        } else if (value instanceof Boolean) {
            return Kind.BOOL;
        } else if (value instanceof LocalDate) {
            return Kind.DATE;
        }
        return value instanceof Instant ? Kind.TIMESTAMP : Kind.BYTES;
    }

    ValueType union(ValueType other) {
        if (kind == Kind.UNKNOWN || other.kind == Kind.UNKNOWN) {
            return kind == Kind.UNKNOWN ? other : this;
        }
        if (kind.isNumber() && other.kind.isNumber()) {
            Kind wider = kind.compareTo(other.kind) > 0 ? kind : other.kind;
            return wider == Kind.DECIMAL ? decimal(Math.max(scale, other.scale)) : of(wider);
        }
        if (kind != other.kind) {
            return MIXED;
        }
        if (parts.equals(other.parts)) {
            return this;
        }
        List<Column> merged = Column.union(parts, other.parts);
        return kind == Kind.STRUCT ? struct(merged) : new ValueType(kind, 0, merged);
    }

    private static ValueType struct(List<Column> fields) {
        return fields.size() > MOST_STRUCT_FIELDS ? MIXED : new ValueType(Kind.STRUCT, 0, fields);
    }
}
