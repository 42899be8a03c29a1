package dev.bellows.runtime.batch;

/** The task cannot go on until the schemas of all its vertex's tasks, or of its producers', have been put together. */
public final class UnsettledSchemaException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnsettledSchemaException() {
        super("the schemas are not settled", null, false, false);
    }
}
