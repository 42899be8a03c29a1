package dev.bellows.e2e;

import dev.bellows.e2e.harness.Cluster;
import dev.bellows.e2e.harness.Workspace;
import io.fabric8.kubernetes.api.model.Pod;

/** Short ways to write the small graphs that most tests run. */
final class Graphs {
    private Graphs() {}

    static String graph(String name, String spec) {
        return "apiVersion: bellows.dev/v1alpha1\nkind: JobGraph\nmetadata: {name: " + name + "}\nspec:\n"
                + spec.indent(2);
    }

    /** The fields, in YAML's flow style, of a plain container that runs a shell script with no single quote in it. */
    static String script(String text) {
        return "image: '%s', command: [sh, -c, '%s']".formatted(Cluster.bareImage(), text);
    }

    /** The fields of a plain container that runs until {@link #release}, and answers SIGTERM by exiting with 0. */
    static String waiter() {
        return script("trap \"exit 0\" TERM; until [ -e /tmp/go ]; do sleep 0.2; done");
    }

    static void release(Workspace workspace, Pod waiter) {
        // The container may end before the command has been seen to, so its status says nothing.
        workspace.tryKubectl(
                "", "exec", waiter.getMetadata().getName(), "--container", "main", "--", "touch", "/tmp/go");
    }
}
