package dev.bellows.model;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;

/**
 * A record as a JSON object with a {@code version} field. Unknown fields are ignored, so adding one needs no new
 * version; a newer version is refused.
 */
public final class VersionedJson<T> {
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .addModule(new JavaTimeModule())
            .disable(SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS, SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
            .enable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
            .visibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
            .defaultPropertyInclusion(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
            .build();

    private final Class<T> type;
    private final int version;

    public VersionedJson(Class<T> type, int version) {
        this.type = type;
        this.version = version;
    }

    public String write(T value) {
        ObjectNode fields = MAPPER.valueToTree(value);
        return MAPPER.createObjectNode().put("version", version).setAll(fields).toString();
    }

    public T read(String json) {
        try {
            JsonNode tree = MAPPER.readTree(json);
            int found = tree.path("version").asInt();
            if (found < 1 || found > version) {
                throw new IllegalArgumentException("a %s has format version %d, and this release reads up to %d"
                        .formatted(type.getSimpleName(), found, version));
            }
            return MAPPER.treeToValue(tree, type);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(
                    "a %s is damaged: %s".formatted(type.getSimpleName(), e.getOriginalMessage()), e);
        }
    }
}
