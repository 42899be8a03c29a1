package dev.bellows.cli.view;

import dev.bellows.crd.status.Phase;
import dev.bellows.crd.status.VertexStatus;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** A line for each change of size or phase, and one now and then for each vertex that runs. */
final class PlainLog implements Progress {
    private static final Duration REMINDER = Duration.ofSeconds(5);

    private final PrintStream err;
    private final Map<String, VertexStatus> shown = new HashMap<>();
    private Instant nextReminder = Instant.MIN;

    PlainLog(PrintStream err) {
        this.err = err;
    }

    @Override
    public void show(Snapshot snapshot) {
        boolean remind = snapshot.time().isAfter(nextReminder);
        if (remind) {
            nextReminder = snapshot.time().plus(REMINDER);
        }
        for (VertexStatus vertex : snapshot.status().vertices()) {
            VertexStatus before =
                    Objects.requireNonNullElse(shown.put(vertex.name(), vertex), VertexStatus.pending(vertex.name()));
            String start = "%6s  %s: ".formatted(Figures.duration(snapshot.elapsed()), vertex.name());
            vertex.decisions().stream()
                    .filter(decision -> !before.decisions().contains(decision))
                    .forEach(decision -> say(start + StatusTable.describe(decision)));
            if (vertex.waiting() != null
                    && vertex.waiting().stalled()
                    && !vertex.waiting().equals(before.waiting())) {
                say(start + vertex.waiting().message());
            }
            if (vertex.phase() != before.phase() || (remind && vertex.phase() == Phase.RUNNING)) {
                say((start + vertex.phase().label() + "  " + StatusTable.figures(vertex, snapshot)).stripTrailing());
            }
        }
    }

    @Override
    public void say(String line) {
        err.println(Figures.printable(line));
    }

    @Override
    public void clear() {
        // Every line stays.
    }

    @Override
    public void finish(Snapshot snapshot) {
        show(snapshot);
        say(StatusTable.heading(snapshot));
    }

    @Override
    public OutputStream beside(OutputStream results) {
        return results;
    }
}
