package dev.bellows.crd.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bellows.crd.manifest.Manifests;
import dev.bellows.model.graph.Graph;
import java.util.List;

/** Manifests from just the text of their spec. */
final class Specs {
    private Specs() {}

    static Checked check(String spec) {
        String manifest =
                "apiVersion: bellows.dev/v1alpha1\nkind: JobGraph\nmetadata: {name: test}\nspec:\n" + spec.indent(2);
        return Manifests.check(manifest).get(0).checked();
    }

    static Graph graph(String spec) {
        Checked checked = check(spec);
        assertThat(checked.problems()).isEmpty();
        return checked.graph();
    }

    static List<String> problems(String spec) {
        return check(spec).problems().stream().map(Problem::toString).toList();
    }
}
