package dev.bellows.model.graph;

/** What becomes of a bad record that no Errors edge takes. */
public enum OnError {
    FAIL,
    SKIP
}
