package dev.bellows.runtime.expr;

import dev.bellows.runtime.row.BadRecordException;
import dev.bellows.runtime.row.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Function calls. The common cases are answered here, and the rest by the CEL library. */
final class Functions {
    /** Answers a call, or gives null to leave it to the library. */
    @FunctionalInterface
    private interface Shortcut {
        @Nullable
        Object apply(@Nullable Object[] arguments);
    }

    private Functions() {}

    static Term of(String name, boolean onValue, Term[] terms, Cost cost) {
        if (name.equals("dyn")) {
            return terms[0];
        }
        Shortcut shortcut = shortcut(name, cost);
        Consumer<@Nullable Object[]> charge = CallCosts.of(name, cost);
        var library = new LibraryCall(name, onValue, terms.length, cost);
        return slots -> {
            @Nullable Object[] arguments = evaluateAll(terms, slots);
            charge.accept(arguments);
            Object answer = shortcut.apply(arguments);
            return answer != null ? answer : library.apply(arguments);
        };
    }

    private static @Nullable Object[] evaluateAll(Term[] terms, @Nullable Object[] slots) {
        @Nullable Object[] values = new Object[terms.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = terms[i].evaluate(slots);
        }
        return values;
    }

    private static Shortcut shortcut(String name, Cost cost) {
        return switch (name) {
            case "size" -> arguments -> size(arguments[0]);
            case "type" -> arguments -> arguments[0] == null ? "null_type" : Values.typeName(arguments[0]);
            case "int" -> arguments -> Conversions.toInt(arguments[0]);
            case "double" -> arguments -> Conversions.toDouble(arguments[0]);
            case "string" -> arguments -> Conversions.toText(arguments[0]);
            case "decimal" -> arguments -> Conversions.toDecimal(arguments[0]);
            case "date" -> arguments -> Conversions.toDate(arguments[0]);
            case "timestamp" -> arguments -> Conversions.toTimestamp(arguments[0]);
            case "contains" -> ofTwoStrings(String::contains);
            case "startsWith" -> ofTwoStrings(String::startsWith);
            case "endsWith" -> ofTwoStrings(String::endsWith);
            case "split" -> ofTwoStrings(Pieces::new);
            case "matches" -> new PatternCall(cost)::matches;
            case "regex.extractAll" -> new PatternCall(cost)::extractAll;
            case "regex.replace" -> new PatternCall(cost)::replace;
            case "lowerAscii" ->
                arguments -> arguments[0] instanceof String text ? Strings.shiftCase(text, 'A', 'a') : null;
            case "upperAscii" ->
                arguments -> arguments[0] instanceof String text ? Strings.shiftCase(text, 'a', 'A') : null;
            case "math.least" -> arguments -> extreme(arguments, -1);
            case "math.greatest" -> arguments -> extreme(arguments, 1);
            case "math.abs" -> arguments -> arguments[0] instanceof BigDecimal number ? number.abs() : null;
            case "math.ceil" -> rounding(RoundingMode.CEILING);
            case "math.floor" -> rounding(RoundingMode.FLOOR);
            case "math.trunc" -> rounding(RoundingMode.DOWN);
            case "math.round" -> rounding(RoundingMode.HALF_UP);
            default -> arguments -> null;
        };
    }

    private static Shortcut ofTwoStrings(BiFunction<String, String, Object> function) {
        return arguments ->
                arguments.length == 2 && arguments[0] instanceof String a && arguments[1] instanceof String b
                        ? function.apply(a, b)
                        : null;
    }

    /** The library rounds only doubles. */
    private static Shortcut rounding(RoundingMode mode) {
        return arguments -> {
            if (arguments[0] instanceof BigDecimal number) {
                return Conversions.round(number, mode);
            }
            return arguments[0] instanceof Long whole ? whole : null;
        };
    }

    private static @Nullable Long size(@Nullable Object value) {
        if (value instanceof String text) {
            return (long) text.codePointCount(0, text.length());
        } else if (value instanceof List<?> list) {
            return (long) list.size();
        } else if (value instanceof Map<?, ?> map) {
            return (long) map.size();
        }
        return null;
    }

    private static Object extreme(@Nullable Object[] arguments, int sign) {
        List<?> candidates =
                arguments.length == 1 && arguments[0] instanceof List<?> list ? list : Arrays.asList(arguments);
        Number best = null;
        for (Object candidate : candidates) {
            if (!(candidate instanceof Number number)) {
                throw new BadRecordException(Values.describe(candidate) + " is not a number");
            }
            if (best == null || sign * Values.compare(number, best) > 0) {
                best = number;
            }
        }
        if (best == null) {
            throw new BadRecordException("an empty list has no least or greatest number");
        }
        return best;
    }
}
