package dev.bellows.controller.kube;

import dev.bellows.crd.JobGraph;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.Optional;
import java.util.stream.Stream;

/** The caches of the operator SDK's informers. */
record InformerCaches(Context<JobGraph> context) implements Caches {
    @Override
    public KubernetesClient client() {
        return context.getClient();
    }

    @Override
    public <T extends HasMetadata> Stream<T> children(Class<T> kind) {
        return context.getSecondaryResourcesAsStream(kind);
    }

    @Override
    public <T extends HasMetadata> Optional<T> find(Class<T> kind, ResourceID id) {
        return informer(kind).get(id);
    }

    @Override
    public <T extends HasMetadata> void created(Class<T> kind, T child) {
        informer(kind).handleRecentResourceCreate(ResourceID.fromResource(child), child);
    }

    @Override
    public <T extends HasMetadata> void updated(Class<T> kind, T child, T before) {
        informer(kind).handleRecentResourceUpdate(ResourceID.fromResource(child), child, before);
    }

    @Override
    public void statusWritten(JobGraph graph, JobGraph before) {
        context.eventSourceRetriever()
                .getControllerEventSource()
                .handleRecentResourceUpdate(ResourceID.fromResource(graph), graph, before);
    }

    @SuppressWarnings("unchecked") // Children.informers() registers exactly this class of source for each kind
    private <T extends HasMetadata> InformerEventSource<T, JobGraph> informer(Class<T> kind) {
        return (InformerEventSource<T, JobGraph>) context.eventSourceRetriever().getEventSourceFor(kind);
    }
}
