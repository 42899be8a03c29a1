package dev.bellows.cli.run;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Turns Ctrl-C or SIGTERM into a request, and holds the process open while the run cleans up. */
final class StopSignal implements AutoCloseable {
    private final Duration longestWait;
    private final CountDownLatch cleanedUp = new CountDownLatch(1);
    private final Thread hook = new Thread(this::requestAndWait, "stop");
    private volatile boolean requested;

    StopSignal(Duration longestWait) {
        this.longestWait = longestWait;
        Runtime.getRuntime().addShutdownHook(hook);
    }

    boolean isRequested() {
        return requested;
    }

    @Override
    public void close() {
        cleanedUp.countDown();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException e) {
            // The hook is running already, and has just been let go.
        }
    }

    private void requestAndWait() {
        requested = true;
        try {
            // It prints nothing if the time runs out, since a blocked standard error may be the reason.
            cleanedUp.await(longestWait.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
