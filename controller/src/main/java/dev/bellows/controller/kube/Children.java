package dev.bellows.controller.kube;

import dev.bellows.crd.JobGraph;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.FieldValidateable;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One graph's children. Reads come from the informers' caches, and include what this operator has just written. */
public final class Children {
    private static final List<Class<? extends HasMetadata>> KINDS =
            List.of(Pod.class, ConfigMap.class, PersistentVolumeClaim.class, Deployment.class);

    private final JobGraph graph;
    private final Caches caches;

    Children(JobGraph graph, Caches caches) {
        this.graph = graph;
        this.caches = caches;
    }

    /** The label selector keeps everybody else's objects out of the operator's memory. */
    static List<EventSource<?, JobGraph>> informers(EventSourceContext<JobGraph> context) {
        return KINDS.stream()
                .<EventSource<?, JobGraph>>map(kind -> informer(kind, context))
                .toList();
    }

    private static <T extends HasMetadata> EventSource<T, JobGraph> informer(
            Class<T> kind, EventSourceContext<JobGraph> context) {
        return new InformerEventSource<>(
                InformerEventSourceConfiguration.from(kind, JobGraph.class)
                        .withName(kind.getSimpleName())
                        .withNamespacesInheritedFromController()
                        .withLabelSelector(Labels.UID)
                        .withSecondaryToPrimaryMapper(Children::graphOf)
                        .build(),
                context);
    }

    private static Set<ResourceID> graphOf(HasMetadata child) {
        String name = child.getMetadata().getAnnotations().get(Labels.GRAPH);
        return name == null
                ? Set.of()
                : Set.of(new ResourceID(name, child.getMetadata().getNamespace()));
    }

    public KubernetesClient client() {
        return caches.client();
    }

    /** Leaves out the children of an earlier graph of the same name. The objects are shared: do not change them. */
    public <T extends HasMetadata> List<T> all(Class<T> kind) {
        String uid = graph.getMetadata().getUid();
        return caches.children(kind)
                .filter(child -> uid.equals(child.getMetadata().getLabels().get(Labels.UID)))
                .sorted(Comparator.comparing(child -> child.getMetadata().getName()))
                .toList();
    }

    public <T extends HasMetadata> Optional<T> find(Class<T> kind, String name) {
        return caches.find(kind, new ResourceID(name, graph.getMetadata().getNamespace()));
    }

    /** Says whether it made the child. The server refuses a field that it does not know, such as a misspelt one. */
    public <T extends HasMetadata> boolean createIfAbsent(Class<T> kind, T child) {
        if (find(kind, child.getMetadata().getName()).isPresent()) {
            return false;
        }
        try {
            T created = client().resource(child)
                    .fieldValidation(FieldValidateable.Validation.STRICT)
                    .create();
            caches.created(kind, created);
            return true;
        } catch (KubernetesClientException e) {
            if (e.getStatus() != null && "AlreadyExists".equals(e.getStatus().getReason())) {
                return false;
            }
            throw e;
        }
    }

    public <T extends HasMetadata> void replace(Class<T> kind, T child) {
        T updated = client().resource(child).update();
        caches.updated(kind, updated, child);
    }

    public void delete(HasMetadata child) {
        if (!child.isMarkedForDeletion()) {
            client().resource(child).delete();
        }
    }
}
