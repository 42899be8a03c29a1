package dev.bellows.controller.kube;

import dev.bellows.controller.plan.Names;
import dev.bellows.model.graph.Vertex;
import dev.bellows.model.stream.StreamSample;
import dev.bellows.model.task.WorkerEnvironment;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.ProbeBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;

/** Builds a stream vertex's Deployment. Nothing in its pods depends on a size, or on another vertex's steps. */
final class StreamDeployments {
    private static final String TEMPLATE_HASH = Labels.PREFIX + "template";
    private static final long GRACE_SECONDS = 45;

    private StreamDeployments() {}

    /** Throws an IllegalArgumentException if one of the user's templates is not a pod template. */
    static Deployment build(Owner owner, Vertex vertex, int replicas) {
        PodTemplateSpec template = template(owner, vertex);
        return new DeploymentBuilder()
                .withMetadata(owner.childMetadata(owner.childName(vertex.name()), owner.labels(vertex.name())))
                .editMetadata()
                .addToAnnotations(
                        TEMPLATE_HASH, Names.hash(Serialization.asJson(template).getBytes(StandardCharsets.UTF_8)))
                .endMetadata()
                .withNewSpec()
                .withReplicas(replicas)
                .withNewSelector()
                .withMatchLabels(owner.labels(vertex.name()))
                .endSelector()
                // Two versions of a vertex must not share a group, and a broken pod must not hold up its correction.
                .withNewStrategy()
                .withType("Recreate")
                .endStrategy()
                // An older template's plan is deleted, so there is nothing to roll back to.
                .withRevisionHistoryLimit(0)
                .withTemplate(template)
                .endSpec()
                .build();
    }

    static boolean sameTemplate(Deployment first, Deployment second) {
        return Objects.equals(
                first.getMetadata().getAnnotations().get(TEMPLATE_HASH),
                second.getMetadata().getAnnotations().get(TEMPLATE_HASH));
    }

    private static PodTemplateSpec template(Owner owner, Vertex vertex) {
        VertexPod pod = new KafkaAccess(owner).addTo(new VertexPod(owner, vertex.name()));
        if (vertex.isPlainContainer()) {
            return pod.template();
        }
        var environment =
                new WorkerEnvironment(owner.graph().name(), owner.uid(), null, null, Map.of(), VertexPod.workerFiles());
        return pod.variables(environment.toVariables())
                .port("sample", StreamSample.PORT)
                .defaults((spec, main) -> {
                    spec.setTerminationGracePeriodSeconds(GRACE_SECONDS);
                    main.setLivenessProbe(new ProbeBuilder()
                            .withNewHttpGet()
                            .withPath(StreamSample.LIVENESS_PATH)
                            .withPort(new IntOrString(StreamSample.PORT))
                            .endHttpGet()
                            .withInitialDelaySeconds(60)
                            .withTimeoutSeconds(10)
                            .withFailureThreshold(6)
                            .build());
                })
                .template();
    }
}
