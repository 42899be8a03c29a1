package dev.bellows.controller.plan;

import org.jspecify.annotations.Nullable;

/** Something that happened, for the resource's events or a terminal. It is reported once. */
public record GraphEvent(
        Severity severity, String reason, @Nullable String vertex, String message) {
    public static GraphEvent normal(String reason, @Nullable String vertex, String message) {
        return new GraphEvent(Severity.NORMAL, reason, vertex, message);
    }

    public static GraphEvent warning(String reason, @Nullable String vertex, String message) {
        return new GraphEvent(Severity.WARNING, reason, vertex, message);
    }

    /** The message, after the vertex's name if there is one. */
    public String text() {
        return vertex == null ? message : "vertex " + vertex + ": " + message;
    }

    public enum Severity {
        NORMAL,
        WARNING
    }
}
