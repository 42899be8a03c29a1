package dev.bellows.runtime.row;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.bellows.model.graph.Limits;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the values of one record from JSON, and stops with a {@link StreamConstraintsException} if they take too much. */
public final class JsonReader {
    private static final int REFERENCE_BYTES = 8;
    private static final int LIST_BYTES = 80;
    private static final int MAP_BYTES = 136;
    private static final int ENTRY_BYTES = 48;

    private final JsonParser json;
    private final boolean neverRounds;
    private long heapBytes;

    public JsonReader(JsonParser json) {
        this(json, false);
    }

    private JsonReader(JsonParser json, boolean neverRounds) {
        this.json = json;
        this.neverRounds = neverRounds;
    }

    /** Reads a fraction as a decimal if no double has its spelling. */
    public static JsonReader withoutRounding(JsonParser json) {
        return new JsonReader(json, true);
    }

    /** The value that starts at the parser's current token. An integer beyond 64 bits becomes a decimal. */
    public @Nullable Object value() throws IOException {
        JsonToken token = json.currentToken();
        if (token == JsonToken.START_ARRAY) {
            return list();
        } else if (token == JsonToken.START_OBJECT) {
            return map();
        }
        Object scalar = scalar(token == null ? JsonToken.NOT_AVAILABLE : token);
        take(REFERENCE_BYTES + Values.heapBytes(scalar));
        return scalar;
    }

    /** Moves to the value of an object's next field, and gives its name. Null at the object's end. */
    public @Nullable String nextField() throws IOException {
        String name = json.nextFieldName();
        if (name != null) {
            take(ENTRY_BYTES + Values.heapBytes(name));
            json.nextToken();
        }
        return name;
    }

    private @Nullable Object scalar(JsonToken token) throws IOException {
        return switch (token) {
            case VALUE_NULL -> null;
            case VALUE_STRING -> json.getText();
            case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
            case VALUE_NUMBER_FLOAT -> fraction();
            case VALUE_NUMBER_INT -> integer();
            case START_ARRAY, START_OBJECT, END_ARRAY, END_OBJECT, FIELD_NAME, NOT_AVAILABLE, VALUE_EMBEDDED_OBJECT ->
                throw new JsonParseException(json, "a value is missing");
        };
    }

    private Object fraction() throws IOException {
        if (!neverRounds || json.isNaN()) {
            return json.getDoubleValue();
        }
        BigDecimal exact = json.getDecimalValue();
        Double nearest = exact.doubleValue();
        return Values.compare(nearest, exact) == 0 ? nearest : exact;
    }

    private Object integer() throws IOException {
        if (json.getNumberType() == JsonParser.NumberType.BIG_INTEGER) {
            return json.getDecimalValue();
        }
        return json.getLongValue();
    }

    private List<@Nullable Object> list() throws IOException {
        take(LIST_BYTES);
        List<@Nullable Object> list = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
            list.add(value());
        }
        return list;
    }

    private Map<String, @Nullable Object> map() throws IOException {
        take(MAP_BYTES);
        Map<String, @Nullable Object> map = new LinkedHashMap<>();
        for (String name = nextField(); name != null; name = nextField()) {
            map.put(name, value());
        }
        return map;
    }

    private void take(long bytes) throws StreamConstraintsException {
        heapBytes += bytes;
        if (heapBytes > Limits.RECORD_HEAP_BYTES) {
            throw new StreamConstraintsException(
                    "its values would take more than %d MiB of memory".formatted(Limits.RECORD_HEAP_BYTES >> 20));
        }
    }
}
