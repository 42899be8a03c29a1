package dev.bellows.model.graph;

import com.fasterxml.jackson.annotation.JsonProperty;

public enum Format {
    @JsonProperty("Text")
    TEXT,
    @JsonProperty("Csv")
    CSV,
    @JsonProperty("JsonLines")
    JSON_LINES,
    @JsonProperty("Parquet")
    PARQUET,
    @JsonProperty("Bytes")
    BYTES,
    @JsonProperty("Arrow")
    ARROW
}
