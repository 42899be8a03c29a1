package dev.bellows.controller.kafka;

import dev.bellows.controller.stream.Reading;
import dev.bellows.crd.status.Waiting;
import dev.bellows.model.graph.Graph;
import dev.bellows.model.graph.Mode;
import dev.bellows.model.graph.Vertex;
import dev.bellows.scaler.stream.History;
import dev.bellows.scaler.stream.StreamScaler;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Samples one graph on a thread of its own, so that slow brokers or pods delay neither a reconcile nor another graph. */
public final class Monitor implements AutoCloseable {
    static final Duration KAFKA_TIMEOUT = Duration.ofSeconds(15);
    private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);
    private static final Duration LONGEST_PERIOD = Duration.ofSeconds(10);
    private static final Duration EAGER_PERIOD = Duration.ofSeconds(2);

    private final InstantSource clock;
    private final Semaphore edits = new Semaphore(0);
    private final Thread thread;
    private volatile Watch watch;
    private volatile @Nullable Pass latest;

    private record Pass(Graph graph, Map<String, Reading> readings) {}

    private Monitor(Watch watch, InstantSource clock) {
        this.watch = watch;
        this.clock = clock;
        thread = new Thread(this::run, "monitor-" + watch.names().prefix());
        thread.setDaemon(true);
    }

    public static Monitor start(Watch watch, InstantSource clock) {
        var monitor = new Monitor(watch, clock);
        monitor.thread.start();
        return monitor;
    }

    /** How often to sample a graph: as the scaler asks, or sooner when {@code eager}, as while someone waits for news. */
    public static Duration period(Graph graph, boolean eager) {
        return graph.verticesIn(Mode.STREAM).stream()
                .map(vertex -> StreamScaler.samplePeriod(vertex.scaling()))
                .reduce(
                        eager ? EAGER_PERIOD : LONGEST_PERIOD,
                        (first, second) -> first.compareTo(second) < 0 ? first : second);
    }

    /** Follows an edit. A changed graph, or one with a new period, is sampled at once. */
    public void update(Watch next) {
        Watch previous = watch;
        watch = next;
        if (!previous.graph().equals(next.graph()) || !previous.period().equals(next.period())) {
            edits.release();
        }
    }

    /** The latest readings, by vertex. Empty until the graph has been sampled since its last edit. Never blocks. */
    public Map<String, Reading> readings() {
        Pass pass = latest;
        return pass != null && pass.graph().equals(watch.graph()) ? pass.readings() : Map.of();
    }

    /** Returns at once; the thread ends soon after. */
    @Override
    public void close() {
        thread.interrupt();
    }

    private void run() {
        try (var sampler = new Sampler(KAFKA_TIMEOUT)) {
            while (!Thread.currentThread().isInterrupted()) {
                Watch current = watch;
                latest = new Pass(current.graph(), sample(sampler, current));
                if (edits.tryAcquire(current.period().toMillis(), TimeUnit.MILLISECONDS)) {
                    edits.drainPermits();
                }
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    private Map<String, Reading> sample(Sampler sampler, Watch current) {
        try {
            return sampler.sample(current, clock);
        } catch (RuntimeException e) {
            if (!Thread.currentThread().isInterrupted()) {
                LOG.warn("graph {} could not be sampled", current.graph().name(), e);
            }
            var failed = new Reading(
                    0,
                    History.EMPTY,
                    Map.of(),
                    false,
                    Waiting.stall("MetricsMissing", "sampling failed; the controller's log has the cause"));
            return current.graph().verticesIn(Mode.STREAM).stream()
                    .collect(Collectors.toMap(Vertex::name, vertex -> failed));
        }
    }
}
