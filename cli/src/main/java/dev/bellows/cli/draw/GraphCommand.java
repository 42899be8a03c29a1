package dev.bellows.cli.draw;

import dev.bellows.cli.Bellows;
import dev.bellows.cli.ManifestArgument;
import dev.bellows.model.graph.Graph;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "graph", description = "Draws a graph.")
public final class GraphCommand implements Runnable {
    @ParentCommand
    private Bellows bellows;

    @Mixin
    private ManifestArgument manifest = new ManifestArgument();

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default), mermaid or svg.")
    private Picture picture = Picture.TEXT;

    private enum Picture {
        TEXT,
        MERMAID,
        SVG
    }

    @Override
    public void run() {
        Graph graph = manifest.load(bellows.surroundings()).graph();
        bellows.surroundings()
                .out()
                .print(
                        switch (picture) {
                            case TEXT -> TextPictures.plain(graph);
                            case MERMAID -> TextPictures.mermaid(graph);
                            case SVG -> SvgPicture.of(graph);
                        });
    }
}
