package dev.bellows.stream.time;

import dev.bellows.model.analysis.EventClocks;
import dev.bellows.model.analysis.VertexAnalysis;
import dev.bellows.model.graph.Step;
import dev.bellows.stream.state.State;
import dev.bellows.stream.state.StateKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One key group's lanes, and the watermarks that they add up to at its steps and its outgoing edges. */
public final class EventTime {
    private final EventClocks clocks;
    private final VertexAnalysis analysis;
    private final State state;
    private final long idleTimeoutMillis;
    private final long startedAt;
    private final Map<Step.Input, Lanes> bySource = new HashMap<>();

    public EventTime(EventClocks clocks, VertexAnalysis analysis, State state, Duration idleTimeout, long now) {
        this.clocks = clocks;
        this.analysis = analysis;
        this.state = state;
        this.idleTimeoutMillis = idleTimeout.toMillis();
        this.startedAt = now;
    }

    /** The lanes of a root, a window or a stream join. */
    public Lanes lanes(Step.Input source) {
        return bySource.computeIfAbsent(source, Lanes::new);
    }

    public Gauge into(Step step) {
        return new Gauge(analysis.step(step.name()).timeSourcesInto());
    }

    public Gauge outOf(Step step) {
        return new Gauge(analysis.step(step.name()).output().timeSources());
    }

    /** Holds every watermark back until it is told how many lanes there are. */
    public final class Lanes {
        private final StateKey prefix;
        private final boolean fromEdge;
        private final List<Lane> known = new ArrayList<>();
        private int count = -1;

        private Lanes(Step.Input source) {
            fromEdge = source.kind() == Step.Input.Kind.VERTEX;
            prefix = StateKey.of(source.name(), StateKey.Section.OBSERVED_TIME).and(fromEdge ? "VERTEX" : "STEP");
        }

        public Lanes expect(int lanes) {
            count = lanes;
            return this;
        }

        public Lane get(int index) {
            while (known.size() <= index) {
                known.add(new Lane(clocks, state, prefix.and(known.size()), fromEdge, startedAt));
            }
            return known.get(index);
        }

        private void addTo(List<Watermark> watermarks, int clock) {
            if (count < 0) {
                watermarks.add(Watermark.UNKNOWN);
            }
            for (int i = 0; i < count; i++) {
                watermarks.add(get(i).watermark(clock));
            }
        }
    }

    /** The watermarks at one place in the vertex. */
    public final class Gauge {
        private final List<Lanes> sources;
        private final List<SlowestLane> merges;

        private Gauge(Set<Step.Input> timeSources) {
            sources = timeSources.stream().map(EventTime.this::lanes).toList();
            merges = clocks.names().stream()
                    .map(clock -> new SlowestLane(idleTimeoutMillis))
                    .toList();
        }

        /** One watermark a clock. */
        public List<Watermark> read() {
            var merged = new ArrayList<Watermark>(merges.size());
            for (int clock = 0; clock < merges.size(); clock++) {
                var watermarks = new ArrayList<Watermark>();
                for (Lanes lanes : sources) {
                    lanes.addTo(watermarks, clock);
                }
                merged.add(merges.get(clock).merge(watermarks));
            }
            return merged;
        }
    }
}
