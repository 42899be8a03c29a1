package dev.bellows.controller.kube;

import dev.bellows.controller.stream.Workload;
import dev.bellows.crd.status.Waiting;
import dev.bellows.model.graph.PlainConsumer;
import dev.bellows.model.graph.Vertex;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.RollableScalableResource;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads and scales workloads that are not a graph's own. They carry none of our labels, so no informer has them. */
final class Targets {
    private final KubernetesClient client;

    Targets(KubernetesClient client) {
        this.client = client;
    }

    static Optional<PlainConsumer.Target> of(Vertex vertex) {
        return Optional.ofNullable(vertex.consumer()).map(PlainConsumer::target);
    }

    /** Blocks. A workload that must not be scaled comes back with a problem and no target. */
    Workload read(Owner owner, PlainConsumer.Target target) {
        String label = target.kind() + " " + target.name();
        try {
            HasMetadata found = resource(owner, target).get();
            if (found == null) {
                return unusable("TargetMissing", label + " does not exist");
            }
            Map<String, String> labels = found.getMetadata().getLabels();
            if (labels.containsKey(Labels.UID) || "bellows".equals(labels.get("app.kubernetes.io/name"))) {
                return unusable("TargetRefused", label + " belongs to Bellows");
            }
            return new Workload(
                    Set.of(),
                    ready(found),
                    null,
                    null,
                    new Workload.Target(replicas(found), autoscaler(owner, target)));
        } catch (KubernetesClientException e) {
            return unusable(
                    "TargetMissing", "cannot read %s or its autoscalers (status %d)".formatted(label, e.getCode()));
        }
    }

    /** Writes only the scale subresource, so the workload's owner keeps every other field. */
    void scale(Owner owner, PlainConsumer.Target target, int replicas) {
        RollableScalableResource<? extends HasMetadata> resource = resource(owner, target);
        var scale = resource.scale();
        // The API server leaves out a zero.
        if (scale != null && Objects.requireNonNullElse(scale.getSpec().getReplicas(), 0) != replicas) {
            scale.getSpec().setReplicas(replicas);
            resource.scale(scale);
        }
    }

    private RollableScalableResource<? extends HasMetadata> resource(Owner owner, PlainConsumer.Target target) {
        return target.kind().equals("StatefulSet")
                ? client.apps().statefulSets().inNamespace(owner.namespace()).withName(target.name())
                : client.apps().deployments().inNamespace(owner.namespace()).withName(target.name());
    }

    private @Nullable String autoscaler(Owner owner, PlainConsumer.Target target) {
        return client
                .autoscaling()
                .v2()
                .horizontalPodAutoscalers()
                .inNamespace(owner.namespace())
                .list()
                .getItems()
                .stream()
                .filter(hpa -> target.kind()
                                .equals(hpa.getSpec().getScaleTargetRef().getKind())
                        && target.name()
                                .equals(hpa.getSpec().getScaleTargetRef().getName()))
                .map(hpa -> hpa.getMetadata().getName())
                .findFirst()
                .orElse(null);
    }

    private static int replicas(HasMetadata workload) {
        Integer replicas = workload instanceof Deployment deployment
                ? deployment.getSpec().getReplicas()
                : ((StatefulSet) workload).getSpec().getReplicas();
        return Objects.requireNonNullElse(replicas, 1);
    }

    private static int ready(HasMetadata workload) {
        return (workload instanceof Deployment deployment
                        ? Optional.ofNullable(deployment.getStatus()).map(status -> status.getReadyReplicas())
                        : Optional.ofNullable(((StatefulSet) workload).getStatus())
                                .map(status -> status.getReadyReplicas()))
                .orElse(0);
    }

    private static Workload unusable(String reason, String message) {
        return new Workload(Set.of(), 0, Waiting.stall(reason, message), null, null);
    }
}
