package dev.bellows.model.graph;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

/** CEL over the record {@code r}, or over the index {@code i} in a generate step. */
public record Expression(@JsonValue String source) {
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public Expression {}
}
