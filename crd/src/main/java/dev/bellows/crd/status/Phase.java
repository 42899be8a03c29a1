package dev.bellows.crd.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Locale;

/** Where a graph or a vertex is in its life. */
public enum Phase {
    @JsonProperty("Pending")
    PENDING,
    @JsonProperty("Running")
    RUNNING,
    /** Only for a batch vertex: every task has committed, and its output is not yet published. */
    @JsonProperty("Committed")
    COMMITTED,
    @JsonProperty("Suspended")
    SUSPENDED,
    @JsonProperty("Succeeded")
    SUCCEEDED,
    @JsonProperty("Failed")
    FAILED;

    public boolean isFinal() {
        return this == SUCCEEDED || this == FAILED;
    }

    /** As the resource spells it. */
    public String label() {
        return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
    }
}
