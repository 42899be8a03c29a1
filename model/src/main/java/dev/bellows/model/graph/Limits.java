package dev.bellows.model.graph;

/** What a graph may hold. Anything larger is refused before it runs. */
public final class Limits {
    public static final int VERTICES = 200;
    public static final int EDGES = 1_000;
    public static final int STEPS_PER_VERTEX = 20_000;
    public static final int TASKS_PER_VERTEX = 100_000;
    public static final int KEY_GROUPS = 4_096;
    public static final int RECORD_BYTES = 16 << 20;
    /** What a record may take once it is parsed, which for tiny objects is twenty times their text. */
    public static final int RECORD_HEAP_BYTES = 128 << 20;

    public static final int NESTING_DEPTH = 100;

    /** What one expression may cost for one record. */
    public static final int EXPRESSION_STEPS = 100_000_000;

    /** The characters of a regular expression, with its counted repeats written out. */
    public static final int PATTERN_SIZE = 100_000;

    public static final int PATTERN_GROUPS = 1_000;

    private Limits() {}
}
