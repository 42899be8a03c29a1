package dev.bellows.model.graph;

public enum Format {
    TEXT,
    CSV,
    JSON_LINES,
    PARQUET,
    BYTES
}
