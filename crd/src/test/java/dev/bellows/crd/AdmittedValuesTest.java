package dev.bellows.crd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** One resource that the operator cannot read would end its watch of all the others. */
class AdmittedValuesTest {
    private static final List<String> TEXTS = List.of(
            "",
            " ",
            "a",
            "2g",
            "Gi",
            "1Gi512Mi",
            "1e",
            "1e3",
            "1e-3",
            "1e999999999",
            "1E",
            "1.",
            ".5",
            "5n",
            "250m",
            "1.5Gi");
    private static final ObjectMapper JSON = new ObjectMapper();

    @Test
    void everyOddValueThatTheSchemaAdmitsCanBeReadAndCompared() throws IOException {
        var client = new KubernetesSerialization();
        List<Object> specs = values(JSON.readTree(JobGraph.class.getResourceAsStream("manifest/spec-schema.json")))
                .toList();

        assertThat(specs).hasSizeGreaterThan(500);
        var faults = new ArrayList<String>();
        for (Object spec : specs) {
            String json = JSON.writeValueAsString(Map.of("spec", spec));
            Throwable thrown = catchThrowable(
                    () -> assertThat(client.unmarshal(json, JobGraph.class).getSpec())
                            .isEqualTo(client.unmarshal(json, JobGraph.class).getSpec()));
            if (thrown != null) {
                faults.add(json + ": " + thrown);
            }
        }
        assertThat(faults).isEmpty();
    }

    /** Each sets one field. */
    private static Stream<Object> values(JsonNode schema) {
        if (schema.has("enum")) {
            return schema.get("enum").valueStream().map(JsonNode::asText);
        } else if (schema.has("x-kubernetes-int-or-string")) {
            return Stream.concat(texts(schema), Stream.of(Long.MIN_VALUE, Long.MAX_VALUE));
        }
        return switch (schema.path("type").asText()) {
            case "object" ->
                schema.has("additionalProperties")
                        ? values(schema.get("additionalProperties")).map(value -> Map.of("key", value))
                        : schema.path("properties")
                                .propertyStream()
                                .flatMap(field -> values(field.getValue()).map(value -> Map.of(field.getKey(), value)));
            case "array" -> values(schema.get("items")).map(value -> List.of(value));
            case "string" -> texts(schema);
            case "boolean" -> Stream.of(true);
            case "integer", "number" ->
                Stream.of(
                        schema.path("minimum").asLong(Long.MIN_VALUE),
                        schema.path("maximum").asLong(Long.MAX_VALUE));
            default -> Stream.of("text", 1.5, List.of(), Map.of());
        };
    }

    private static Stream<Object> texts(JsonNode schema) {
        return TEXTS.stream()
                .filter(text -> text.matches(schema.path("pattern").asText(".*")))
                .map(Object.class::cast);
    }
}
