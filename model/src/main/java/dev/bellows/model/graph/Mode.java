package dev.bellows.model.graph;

public enum Mode {
    BATCH,
    STREAM
}
