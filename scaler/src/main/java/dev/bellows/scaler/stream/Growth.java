package dev.bellows.scaler.stream;

import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides whether a vertex needs more pods, and how many it may have. */
record Growth(VertexState state, Forecast forecast, Bounds bounds, Memory memory) {
    /** How far above its target the utilisation may stay. */
    private static final double BAND = 0.2;

    /** With uneven key groups the last pods add little; within this share of the best capacity is enough. */
    private static final double NEARLY_BEST = 0.95;

    /**
     * Returns null if the present size will do.
     *
     * @param settling set while the pods are new; a backlog is then expected, and only more load counts
     *
     */
    @Nullable
    Proposal propose(boolean settling) {
        int current = state.parallelism();
        double capacity = forecast.capacity(current);
        boolean behind = forecast.fallsBehind(current, capacity, forecast.backlog(current));
        boolean outrun = forecast.demand.rateIn(forecast.settings.window() / 2) > capacity;
        if (!(behind && (outrun || !settling)) && (settling || !aboveBand(capacity))) {
            return null;
        }
        List<Integer> hot = forecast.hotGroups();
        int wanted = hot.isEmpty() ? enough(bounds.unlimited()) : enoughBeside(hot, bounds.unlimited());
        int granted = hot.isEmpty() ? enough(bounds.allowed()) : enoughBeside(hot, bounds.allowed());
        String load = Words.load(forecast, current);
        Double stuckAt = memory.stuckAt();
        if (!hot.isEmpty() && wanted <= current) {
            int group = Collections.max(hot, Comparator.comparingDouble(forecast::load));
            return Proposal.hold(
                    current,
                    Reason.HOT_PARTITION,
                    "partition %d needs %s and one pod can do %s, so more pods would not help; spread its keys"
                            .formatted(group, Words.rate(forecast.load(group)), Words.rate(forecast.podRate)));
        }
        if (stuckAt != null) {
            return new Proposal(
                    current,
                    Math.max(current, wanted),
                    Reason.INEFFECTIVE_SCALING,
                    "growing to %s left throughput near %s, so the limit is elsewhere, such as a sink or the nodes; %s"
                            .formatted(Words.pods(current), Words.rate(stuckAt), load));
        }
        if (granted > current) {
            String gain = ", " + granted + " can do " + Words.rate(forecast.capacity(granted));
            String cap = granted < wanted ? "; " + bounds.limit() + " withholds " + wanted : "";
            return new Proposal(granted, Math.max(granted, wanted), Reason.LOAD_ROSE, load + gain + cap);
        }
        if (wanted > current) {
            return new Proposal(
                    current, wanted, bounds.reason(), load + "; " + bounds.limit() + " withholds " + wanted);
        }
        return Proposal.hold(
                current, Reason.CAPPED_BY_MAX, load + "; with " + state.keyGroups() + " partitions no size does more");
    }

    /** A band that reaches past full utilisation is left to the lag. */
    private boolean aboveBand(double capacity) {
        double upper = forecast.settings.utilization() + BAND;

        double perOffset = state.history().pace().recordsPerOffset();
        return upper < 1
                && forecast.demand.rate() > capacity * upper
                && (forecast.window.last().partitions == 0
                        || Arrays.stream(forecast.window.arrivals())
                                .allMatch(rate -> rate * perOffset > capacity * upper));
    }

    private int enough(Ladder ladder) {
        int current = state.parallelism();
        double best = forecast.capacity(ladder.top());
        double needed = Math.min(forecast.needed(current), NEARLY_BEST * best);
        return ladder.lowest(pods -> pods > current && forecast.capacity(pods) >= needed);
    }

    /** A pod for each hot group, which is all that it can use, and enough for the other groups. */
    private int enoughBeside(List<Integer> hot, Ladder ladder) {
        double rest =
                forecast.totalLoad() - hot.stream().mapToDouble(forecast::load).sum();
        double pods = hot.size() + rest / (forecast.podRate * forecast.settings.utilization());
        return ladder.lowest(size -> size >= pods);
    }
}
