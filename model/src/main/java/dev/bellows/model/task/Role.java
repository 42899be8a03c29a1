package dev.bellows.model.task;

/** Why a batch pod runs. */
public enum Role {
    /** Lists a vertex's input files into the store, and reports their size. */
    LIST,
    /** Runs the steps over one slice of the input, and commits. */
    RUN,
    /** Makes the output that the winning commits name visible. */
    PUBLISH,
    /** Removes a vertex's unpublished output, and the run's data in the store. */
    CLEAN
}
