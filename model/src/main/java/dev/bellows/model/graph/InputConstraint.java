package dev.bellows.model.graph;

/** When a batch vertex's manager is first asked to start tasks. */
public enum InputConstraint {
    /** Once any input has committed output. */
    ANY,
    /** Once every input has finished. */
    ALL
}
