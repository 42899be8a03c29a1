package dev.bellows.controller.kube;

import dev.bellows.controller.plan.Names;
import dev.bellows.model.plan.PlanCodec;
import dev.bellows.model.plan.VertexPlan;
import dev.bellows.model.task.WorkerEnvironment;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import java.util.Base64;

/** A vertex's plan as an immutable ConfigMap. Its name follows from its content, so an edit gives a new one. */
public final class Plans {
    private Plans() {}

    public static ConfigMap configMap(Owner owner, String vertex) {
        byte[] plan = PlanCodec.encode(VertexPlan.of(owner.graph(), vertex));
        String file = WorkerEnvironment.Pod.DEFAULT_PLAN_FILE.getFileName().toString();
        return new ConfigMapBuilder()
                .withMetadata(owner.childMetadata(owner.childName(vertex, Names.hash(plan)), owner.labels(vertex)))
                .withImmutable(true)
                .addToBinaryData(file, Base64.getEncoder().encodeToString(plan))
                .build();
    }
}
