package dev.bellows.runtime.task;

import dev.bellows.model.plan.VertexPlan;
import dev.bellows.model.task.TaskReport;
import dev.bellows.model.task.WorkerEnvironment;
import java.io.IOException;
import java.util.ServiceConfigurationError;

/** Does what one batch pod is there for. */
public final class BatchTask {
    private BatchTask() {}

    /** Never throws: a failure is in the report. An interrupt stops the task, which then commits nothing more. */
    public static TaskReport run(VertexPlan plan, WorkerEnvironment environment, TaskHost host) {
        try (var task = new Attempt(plan, environment, host)) {
            return switch (task.assignment().role()) {
                case LIST -> ListRole.run(task);
                case RUN -> RunRole.run(task);
                case PUBLISH -> PublishRole.run(task);
                case CLEAN -> CleanRole.run(task);
            };
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return TaskReport.failed(Failures.STOPPED);
        } catch (IOException | RuntimeException | LinkageError | VirtualMachineError | ServiceConfigurationError e) {
            return TaskReport.failed(Thread.currentThread().isInterrupted() ? Failures.STOPPED : Failures.of(e));
        }
    }
}
