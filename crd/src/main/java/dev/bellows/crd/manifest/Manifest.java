package dev.bellows.crd.manifest;

import dev.bellows.crd.JobGraph;
import dev.bellows.crd.check.Checked;

/** One JobGraph of a file, with all that is wrong with it. */
public record Manifest(JobGraph resource, Checked checked) {}
