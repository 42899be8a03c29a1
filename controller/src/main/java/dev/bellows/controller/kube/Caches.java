package dev.bellows.controller.kube;

import dev.bellows.crd.JobGraph;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.Optional;
import java.util.stream.Stream;

/** What a reconcile knows of the cluster. It may lag behind the API server, but never behind a write it was told of. */
interface Caches {
    KubernetesClient client();

    /** The children of any graph that has had this one's name. */
    <T extends HasMetadata> Stream<T> children(Class<T> kind);

    <T extends HasMetadata> Optional<T> find(Class<T> kind, ResourceID id);

    <T extends HasMetadata> void created(Class<T> kind, T child);

    <T extends HasMetadata> void updated(Class<T> kind, T child, T before);

    void statusWritten(JobGraph graph, JobGraph before);
}
