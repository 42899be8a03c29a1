package dev.bellows.controller.kafka;

import dev.bellows.model.kafka.KafkaConnection;
import dev.bellows.model.kafka.KafkaNames;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** Deletes a graph's topics and groups in the background, and tries again until it is done or closed. */
public final class Cleanup implements AutoCloseable {
    private static final Duration RETRY_PERIOD = Duration.ofSeconds(1);

    private final KafkaNames names;
    private final Thread thread;
    private volatile boolean done;
    private volatile String obstacle = "Kafka has not answered";

    private Cleanup(KafkaNames names, Supplier<KafkaConnection> connection) {
        this.names = names;
        thread = new Thread(() -> run(connection), "cleanup-" + names.prefix());
        thread.setDaemon(true);
    }

    /** Start it once the graph's pods have stopped. */
    public static Cleanup start(KafkaNames names, Supplier<KafkaConnection> connection) {
        var cleanup = new Cleanup(names, connection);
        cleanup.thread.start();
        return cleanup;
    }

    /** What is not deleted yet, and why; empty once all is gone. Never blocks. */
    public Optional<String> remains() {
        return done
                ? Optional.empty()
                : Optional.of("the topics and groups named %s.* (%s)".formatted(names.prefix(), obstacle));
    }

    /** Like {@link #remains}, after waiting for up to {@code patience}. */
    public Optional<String> await(Duration patience) throws InterruptedException {
        thread.join(patience.toMillis());
        return remains();
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void run(Supplier<KafkaConnection> connection) {
        try {
            while (!attempt(connection)) {
                Thread.sleep(RETRY_PERIOD.toMillis());
            }
            done = true;
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean attempt(Supplier<KafkaConnection> connection) {
        try (var brokers = new Brokers(connection.get(), Monitor.KAFKA_TIMEOUT)) {
            brokers.deleteAll(names);
            return true;
        } catch (KafkaProblem problem) {
            obstacle = String.valueOf(problem.getMessage());
            return false;
        }
    }
}
