package dev.bellows.crd.spec;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.IntOrString;
import java.io.IOException;

/** Keeps a number past 32 bits as text. The API server admits one, and the client's own reader would throw. */
final class SizeDeserializer extends JsonDeserializer<IntOrString> {
    @Override
    public IntOrString deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        JsonNode size = context.readTree(parser);
        return size.isInt() ? new IntOrString(size.intValue()) : new IntOrString(size.asText());
    }
}
