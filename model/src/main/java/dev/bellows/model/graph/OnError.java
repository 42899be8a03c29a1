package dev.bellows.model.graph;

import com.fasterxml.jackson.annotation.JsonProperty;

/** What becomes of a bad record that no Errors edge takes. */
public enum OnError {
    @JsonProperty("Fail")
    FAIL,
    @JsonProperty("Skip")
    SKIP
}
