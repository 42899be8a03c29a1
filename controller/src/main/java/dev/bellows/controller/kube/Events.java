package dev.bellows.controller.kube;

import dev.bellows.controller.plan.GraphEvent;
import dev.bellows.controller.plan.Names;
import dev.bellows.crd.JobGraph;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports what happens to a graph, in the log and as Kubernetes events. Losing an event never fails a reconcile. */
public record Events(KubernetesClient client, JobGraph graph, Instant now) {
    private static final Logger LOG = LoggerFactory.getLogger(Events.class);
    private static final int MESSAGE_LENGTH = 1000;

    static String nameOf(JobGraph graph) {
        return graph.getMetadata().getNamespace() + "/" + graph.getMetadata().getName();
    }

    public void emit(GraphEvent event) {
        String namespace = graph.getMetadata().getNamespace();
        String name = graph.getMetadata().getName();
        String time = now.truncatedTo(ChronoUnit.SECONDS).toString();
        String message = PodReading.clip(event.text(), MESSAGE_LENGTH);
        LOG.info("{}: {}: {}", nameOf(graph), event.reason(), message.replaceAll("\\R", " "));
        try {
            client.resource(new EventBuilder()
                            .withNewMetadata()
                            .withNamespace(namespace)
                            .withName(Names.shorten(name) + "." + UUID.randomUUID())
                            .endMetadata()
                            .withNewInvolvedObject()
                            .withApiVersion(graph.getApiVersion())
                            .withKind(graph.getKind())
                            .withNamespace(namespace)
                            .withName(name)
                            .withUid(graph.getMetadata().getUid())
                            .endInvolvedObject()
                            .withType(event.severity() == GraphEvent.Severity.WARNING ? "Warning" : "Normal")
                            .withReason(event.reason())
                            .withMessage(message)
                            .withFirstTimestamp(time)
                            .withLastTimestamp(time)
                            .withCount(1)
                            .withNewSource("bellows", null)
                            .build())
                    .create();
        } catch (KubernetesClientException e) {
            LOG.debug("{}: the event was not stored: {}", nameOf(graph), e.getMessage());
        }
    }
}
