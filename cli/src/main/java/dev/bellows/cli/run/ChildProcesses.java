package dev.bellows.cli.run;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The processes that a run's tasks have started. A container takes its processes with it. Here, one whose parent has
 * ended is no descendant any more, so each is remembered from when it was.
 */
final class ChildProcesses {
    private static final long PERIOD_NANOS = Duration.ofMillis(250).toNanos();

    private final Set<ProcessHandle> seen = new LinkedHashSet<>();
    private long lastLookNanos = System.nanoTime();

    void poll() {
        if (System.nanoTime() - lastLookNanos > PERIOD_NANOS) {
            look();
        }
    }

    /** A handle knows when its process started, so it spares another that has been given the same id. */
    void killAll() {
        look();
        seen.stream().flatMap(process -> process.descendants()).toList().forEach(seen::add);
        seen.forEach(ProcessHandle::destroyForcibly);
    }

    private void look() {
        seen.removeIf(process -> !process.isAlive());
        ProcessHandle.current().descendants().forEach(seen::add);
        lastLookNanos = System.nanoTime();
    }
}
