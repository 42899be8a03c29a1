package dev.bellows.cli.cluster;

import dev.bellows.cli.Surroundings;
import dev.bellows.cli.view.Figures;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(
        name = "explain",
        description = "Says why each vertex of a graph on a cluster has its size, or what it waits for.")
public final class ExplainCommand extends ClusterCommand {
    @Override
    int call(KubernetesClient client, Surroundings surroundings) {
        surroundings.out().print(Figures.printable(Explanation.of(fetch(client), Instant.now())));
        return ExitCode.OK;
    }
}
