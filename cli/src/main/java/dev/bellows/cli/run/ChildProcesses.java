package dev.bellows.cli.run;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/**
 * The processes that a run's tasks have started. A container takes its processes with it. Here, one whose parent has
 * ended is no descendant any more, so each is remembered from when it was.
 */
final class ChildProcesses {
    private static final long PERIOD_MILLIS = 250;
    private static final long LONGEST_KILL_MILLIS = 3_000;

    private final Set<ProcessHandle> seen = new LinkedHashSet<>();
    private final HeapWatch heap;

    /** Listing processes allocates a lot, which with a nearly full heap would hold up the caller for minutes. */
    private final Thread watcher = new Thread(this::watchThenKill, "child-processes");

    private volatile boolean killing;

    private ChildProcesses(HeapWatch heap) {
        this.heap = heap;
    }

    /** Watches until {@link #killAll} or the end of the process. */
    static ChildProcesses watch(HeapWatch heap) {
        var children = new ChildProcesses(heap);
        children.watcher.setDaemon(true);
        children.watcher.start();
        return children;
    }

    void killAll() {
        killing = true;
        LockSupport.unpark(watcher);
        try {
            watcher.join(LONGEST_KILL_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** A handle knows when its process started, so it spares another that has been given the same id. */
    private void watchThenKill() {
        while (!killing) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PERIOD_MILLIS));
            if (!heap.isExhausted()) {
                look();
            }
        }
        look();
        seen.forEach(ProcessHandle::destroyForcibly);
    }

    private void look() {
        try {
            seen.removeIf(process -> !process.isAlive());
            Set<ProcessHandle> descendants =
                    ProcessHandle.current().descendants().collect(Collectors.toSet());
            List<ProcessHandle> orphans = seen.stream()
                    .filter(process -> !descendants.contains(process))
                    .toList();
            seen.addAll(descendants);
            orphans.forEach(orphan -> orphan.descendants().forEach(seen::add));
        } catch (OutOfMemoryError e) {
            heap.note(e);
        }
    }
}
