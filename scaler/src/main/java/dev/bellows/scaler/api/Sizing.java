package dev.bellows.scaler.api;

/**
 * A manager's decision.
 *
 * @param reason one word in CamelCase, for status and events
 * @param message the cause in plain words, with its numbers
 * @param expectedBytes the input that it expects, or 0 if it did not look
 */
public record Sizing(Layout layout, String reason, String message, long expectedBytes) {
    public static final String AS_PLANNED = "AsPlanned";

    /** The planned number of tasks, within {@code scaling.max}. */
    public static Sizing asPlanned(VertexView vertex) {
        int tasks = Math.min(vertex.planned(), vertex.scaling().max());
        return new Sizing(Layout.even(tasks), AS_PLANNED, "as planned", 0);
    }
}
