package dev.bellows.cli;

import dev.bellows.crd.manifest.Manifest;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The FILE of a command that works on one graph. */
public final class ManifestArgument {
    @Parameters(index = "0", paramLabel = "FILE", description = "A manifest with a JobGraph.")
    private Path file = Path.of("");

    @Option(names = "--graph", paramLabel = "NAME", description = "Which JobGraph, if the file holds several.")
    private @Nullable String name;

    /** Prints any warnings, and throws {@link UsageException} if there are problems. */
    public Manifest load(Surroundings surroundings) {
        return select(ManifestFile.read(file, surroundings), surroundings);
    }

    /** As {@link #load}, and bad SQL is a problem too. */
    public Manifest loadToRun(Surroundings surroundings) {
        return select(ManifestFile.read(file, surroundings).withSqlParsed(), surroundings);
    }

    private Manifest select(ManifestFile manifests, Surroundings surroundings) {
        Manifest manifest = manifests.select(name);
        manifests.findings(manifest).forEach(surroundings.err()::println);
        return manifest;
    }
}
