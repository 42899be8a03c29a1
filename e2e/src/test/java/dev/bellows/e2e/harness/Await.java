package dev.bellows.e2e.harness;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Polls the cluster. The limit is there to end a broken run, and says nothing about speed. */
public final class Await {
    public static final Duration PATIENCE =
            Duration.ofSeconds(Long.parseLong(System.getenv().getOrDefault("E2E_PATIENCE_SECONDS", "300")));

    private static final Duration INTERVAL = Duration.ofMillis(300);

    private Await() {}

    public static void until(String what, BooleanSupplier condition) {
        present(what, () -> Optional.of(condition.getAsBoolean()).filter(holds -> holds));
    }

    public static <T> T present(String what, Supplier<Optional<T>> probe) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (System.nanoTime() - deadline < 0) {
            Optional<T> found = probe.get();
            if (found.isPresent()) {
                return found.get();
            }
            LockSupport.parkNanos(INTERVAL.toNanos());
        }
        throw new AssertionError("gave up after %d s on: %s".formatted(PATIENCE.toSeconds(), what));
    }
}
