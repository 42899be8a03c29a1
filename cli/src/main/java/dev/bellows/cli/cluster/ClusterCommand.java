package dev.bellows.cli.cluster;

import dev.bellows.cli.Bellows;
import dev.bellows.cli.Surroundings;
import dev.bellows.cli.UsageException;
import dev.bellows.cli.view.Snapshot;
import dev.bellows.crd.JobGraph;
import dev.bellows.crd.status.JobGraphStatus;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** Finds a graph by the options that kubectl users know. */
abstract class ClusterCommand implements Callable<Integer> {
    @ParentCommand
    private Bellows bellows;

    @Parameters(index = "0", paramLabel = "NAME", description = "The JobGraph's name.")
    private String name = "";

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAMESPACE",
            description = "Default: the context's.")
    private @Nullable String namespace;

    @Option(names = "--context", paramLabel = "CONTEXT", description = "Default: the current one.")
    private @Nullable String context;

    @Option(names = "--kubeconfig", paramLabel = "FILE", description = "Default: KUBECONFIG, or the usual file.")
    private @Nullable Path kubeconfig;

    abstract int call(KubernetesClient client, Surroundings surroundings) throws InterruptedException;

    @Override
    public final Integer call() throws InterruptedException {
        Surroundings surroundings = bellows.surroundings();
        try (KubernetesClient client =
                new KubernetesClientBuilder().withConfig(config(surroundings)).build()) {
            return call(client, surroundings);
        } catch (KubernetesClientException e) {
            surroundings.err().println("bellows: " + describe(e));
            return ExitCode.SOFTWARE;
        }
    }

    final JobGraph fetch(KubernetesClient client) {
        String where =
                Objects.requireNonNullElse(namespace, Objects.requireNonNullElse(client.getNamespace(), "default"));
        if (!isName(name) || !isName(where)) {
            throw new UsageException("a name or namespace has only lower-case letters, digits, hyphens and dots");
        }
        JobGraph graph = client.resources(JobGraph.class)
                .inNamespace(where)
                .withName(name)
                .get();
        if (graph == null) {
            throw new UsageException("no JobGraph is named %s in the namespace %s".formatted(name, where));
        }
        return graph;
    }

    static Snapshot snapshot(JobGraph graph) {
        return new Snapshot(
                graph.getMetadata().getName(),
                Objects.requireNonNullElse(graph.getStatus(), JobGraphStatus.INITIAL),
                Map.of(),
                Instant.now());
    }

    private Config config(Surroundings surroundings) {
        Config config = kubeconfig == null
                ? Config.autoConfigure(context)
                : fromFile(surroundings.workingDirectory().resolve(kubeconfig));
        if (context != null
                && config.getContexts().stream()
                        .noneMatch(known -> known.getName().equals(context))) {
            throw new UsageException("the kubeconfig has no context named " + context);
        }
        config.setRequestRetryBackoffLimit(2);
        return config;
    }

    private Config fromFile(Path file) {
        try {
            Config config = Config.empty();
            KubeConfigUtils.merge(config, context, KubeConfigUtils.parseConfig(file.toFile()));
            return config;
        } catch (RuntimeException e) {
            // The parser's message could quote a token.
            throw new UsageException(file + (Files.isReadable(file) ? ": is not a kubeconfig" : ": cannot be read"));
        }
    }

    private static boolean isName(String text) {
        return text.matches("[a-z0-9][-.a-z0-9]*");
    }

    private static String describe(KubernetesClientException failure) {
        if (failure.getStatus() != null && failure.getStatus().getMessage() != null) {
            return failure.getStatus().getMessage();
        }
        Throwable cause = failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        return "cannot reach the cluster: "
                + Objects.requireNonNullElse(
                        cause.getMessage(), cause.getClass().getSimpleName());
    }
}
