package dev.bellows.model.graph;

import com.fasterxml.jackson.annotation.JsonProperty;

/** When a batch vertex's manager is first asked to start tasks. */
public enum InputConstraint {
    /** Once any input has committed output. */
    @JsonProperty("Any")
    ANY,
    /** Once every input has finished. */
    @JsonProperty("All")
    ALL
}
