package dev.bellows.crd.manifest;

import dev.bellows.crd.JobGraph;
import dev.bellows.crd.check.Checked;
import dev.bellows.model.graph.Graph;
import java.util.Objects;

/** One JobGraph of a file, with all that is wrong with it. */
public record Manifest(JobGraph resource, Checked checked) {
    public String name() {
        return resource.getMetadata().getName();
    }

    /** Only for a manifest without problems. */
    public Graph graph() {
        return Objects.requireNonNull(checked.graph());
    }
}
