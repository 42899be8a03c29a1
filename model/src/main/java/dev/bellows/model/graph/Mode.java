package dev.bellows.model.graph;

import com.fasterxml.jackson.annotation.JsonProperty;

public enum Mode {
    @JsonProperty("Batch")
    BATCH,
    @JsonProperty("Stream")
    STREAM
}
