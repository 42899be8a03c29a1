package dev.bellows.cli.run;

import dev.bellows.cli.Surroundings;
import dev.bellows.cli.UsageException;
import dev.bellows.cli.view.Progress;
import dev.bellows.crd.manifest.Manifest;
import dev.bellows.crd.spec.JobGraphSpec;
import dev.bellows.crd.spec.VertexSpec;
import dev.bellows.model.graph.Graph;
import dev.bellows.model.graph.ShuffleChoice;
import dev.bellows.model.plugin.BuiltInShuffles;
import dev.bellows.model.plugin.PluginException;
import dev.bellows.model.plugin.PluginFolder;
import dev.bellows.model.plugin.ShuffleCatalog;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What stands in for an installation during one local run.
 *
 * @param results standard output, kept clear of the live view
 */
record LocalSetup(
        String uid,
        JobGraphSpec spec,
        Surroundings surroundings,
        Path scratch,
        ShuffleChoice shuffle,
        Progress progress,
        OutputStream results) {
    /** Progress goes to {@code messages}, which leads to standard error. */
    static LocalSetup of(Manifest manifest, Surroundings surroundings, Path scratch, PrintStream messages) {
        Progress progress = Progress.of(surroundings, messages);
        return new LocalSetup(
                UUID.randomUUID().toString(),
                manifest.resource().getSpec(),
                surroundings,
                scratch,
                shuffle(manifest.graph(), surroundings, scratch),
                progress,
                progress.beside(surroundings.out()));
    }

    /** {@code ours} are the variables that the operator would add to the vertex's. */
    LocalContainer container(String vertex, Map<String, String> ours) {
        VertexSpec named = spec.vertices().stream()
                .filter(each -> each.name().equals(vertex))
                .findFirst()
                .orElseThrow();
        return LocalContainer.of(named, ours, surroundings.variables());
    }

    PluginFolder plugins() {
        return PluginFolder.fromEnvironment(surroundings.variables());
    }

    @Nullable
    Path pluginFolder() {
        String folder = surroundings.variables().get(PluginFolder.VARIABLE);
        return folder == null ? null : Path.of(folder);
    }

    /** A volume's options describe a cluster's storage, so here the scratch folder takes their place. */
    private static ShuffleChoice shuffle(Graph graph, Surroundings surroundings, Path scratch) {
        String volume = BuiltInShuffles.VOLUME.name();
        ShuffleChoice choice = graph.shuffle();
        if (choice == null || choice.service().equals(volume)) {
            return new ShuffleChoice(
                    volume, Map.of("path", scratch.resolve("shuffle").toString()));
        }
        try {
            return ShuffleCatalog.load(PluginFolder.fromEnvironment(surroundings.variables()))
                    .resolve(choice);
        } catch (PluginException e) {
            throw new UsageException("spec.shuffle: " + e.getMessage());
        }
    }
}
