package dev.bellows.controller.stream;

import dev.bellows.controller.plan.GraphEvent;
import dev.bellows.crd.status.JobGraphStatus;
import java.util.List;

/** The last status with new entries for the stream vertices, and the events to report once it is stored. */
public record StreamPlan(JobGraphStatus status, List<GraphEvent> events) {
    public StreamPlan {
        events = List.copyOf(events);
    }
}
