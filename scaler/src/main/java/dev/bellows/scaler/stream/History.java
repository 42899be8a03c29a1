package dev.bellows.scaler.stream;

import dev.bellows.model.graph.Scaling;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A vertex's recent samples and what was learnt from older ones. It is immutable and of bounded size. It need not be
 * stored: after a restart the scaler holds every size until a window has filled again.
 */
public final class History {
    public static final History EMPTY = new History(List.of(), Baseline.startingAt(Instant.MAX), null, Pace.UNKNOWN);

    private static final int SUSTAINED_WINDOWS = 5;
    private static final int MOST_SAMPLES = 120;

    private final List<Snapshot> snapshots;
    private final Baseline baseline;
    private final @Nullable Instant podsChanged;
    private final Pace pace;

    private History(List<Snapshot> snapshots, Baseline baseline, @Nullable Instant podsChanged, Pace pace) {
        this.snapshots = snapshots;
        this.baseline = baseline;
        this.podsChanged = podsChanged;
        this.pace = pace;
    }

    /** Notes an attempt to sample that failed, so that metrics that never come are reported as missing. */
    public History missed(Instant at) {
        return snapshots.isEmpty() && at.isBefore(baseline.since())
                ? new History(snapshots, Baseline.startingAt(at), null, pace)
                : this;
    }

    /** Adds a sample. One that comes too soon after the last is ignored, so that a long window holds no more of them. */
    public History with(VertexSample sample, Scaling scaling) {
        Settings settings = Settings.of(scaling);
        Snapshot next = new Snapshot(sample);
        Snapshot last = latest();
        if (last != null && Settings.secondsBetween(last.at, next.at) < settings.window() / MOST_SAMPLES) {
            return this;
        }
        if (last == null
                || !next.continuesOffsetsOf(last)
                || Settings.secondsBetween(last.at, next.at) > settings.window() + settings.staleAfter()) {
            return new History(List.of(next), Baseline.startingAt(next.at), null, pace);
        }
        List<Snapshot> all = new ArrayList<>(snapshots);
        all.add(next);
        Span window = new Span(all).tail(settings.window());
        double interval = Settings.secondsBetween(last.at, next.at);
        // A change happened at some time between two samples; the middle is the best guess.
        Instant changed = next.hasSamePodsAs(last) ? podsChanged : last.at.plusMillis(Math.round(interval * 500));
        Span warm = warmPart(window, changed == null ? baseline.since() : changed, settings);
        Pace learnt =
                warm == null ? pace : pace.after(warm, Math.min(1, interval / (SUSTAINED_WINDOWS * settings.window())));
        double rate = next.partitions == 0
                ? window.podRecords()
                : window.tail(settings.window() / 3).arrival() * learnt.recordsPerOffset();
        return new History(
                List.copyOf(window.snapshots()), baseline.with(rate, next.at, interval, settings), changed, learnt);
    }

    /** Pods are left alone for half a window, and then measured for at least a third of one. */
    private static @Nullable Span warmPart(Span window, Instant started, Settings settings) {
        List<Snapshot> warm = window.snapshots().stream()
                .filter(snapshot -> Settings.secondsBetween(started, snapshot.at) >= settings.window() / 2)
                .toList();
        return warm.size() > 1 && new Span(warm).seconds() >= settings.window() / 3 ? new Span(warm) : null;
    }

    @Nullable
    Snapshot latest() {
        return snapshots.isEmpty() ? null : snapshots.get(snapshots.size() - 1);
    }

    /** The last window, or as much of it as there is. */
    @Nullable
    Span window() {
        return snapshots.size() < 2 ? null : new Span(snapshots);
    }

    /** When unbroken sampling began. */
    Instant since() {
        return baseline.since();
    }

    /** Since when the pods have been the ones in the latest sample. */
    Instant steadySince() {
        return podsChanged == null ? since() : podsChanged;
    }

    /** The busiest pod's share of time at work, or null if the pods have no counters or have only just changed. */
    @Nullable
    Double busy() {
        List<Snapshot> steady = snapshots.stream()
                .filter(snapshot -> !snapshot.at.isBefore(steadySince()))
                .toList();
        return steady.size() < 2 || steady.get(0).pods.isEmpty() ? null : Math.min(1, new Span(steady).busiest());
    }

    Baseline baseline() {
        return baseline;
    }

    Pace pace() {
        return pace;
    }
}
