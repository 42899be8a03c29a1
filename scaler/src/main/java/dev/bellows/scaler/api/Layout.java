package dev.bellows.scaler.api;

import dev.bellows.model.graph.Edge;
import dev.bellows.model.task.IndexRange;
import dev.bellows.model.task.IndexSet;
import java.util.ArrayList;
import java.util.List;

/**
 * Which part of the input each task reads. The partitions are cut into ranges, and each range is one task unless it
 * is split among several by producer.
 *
 * @param starts the first partition of each range, or empty for ranges of even width
 * @param splits in ascending order of range
 */
public record Layout(int ranges, IndexSet starts, List<Split> splits) {
    /** A layout is kept in status, which must stay small. */
    public static final int MAX_SPLITS = 256;

    public Layout {
        splits = List.copyOf(splits);
        if (ranges < 0 || (!starts.isEmpty() && (starts.size() != ranges || starts.get(0) != 0))) {
            throw new IllegalArgumentException("the ranges must start at partition 0, and be as many as their starts");
        }
        if (splits.size() > MAX_SPLITS) {
            throw new IllegalArgumentException("at most " + MAX_SPLITS + " ranges can be split");
        }
        int previous = -1;
        for (Split split : splits) {
            if (split.range() <= previous || split.range() >= ranges) {
                throw new IllegalArgumentException("splits must name existing ranges, in ascending order");
            }
            previous = split.range();
        }
    }

    public static Layout even(int tasks) {
        return new Layout(tasks, IndexSet.EMPTY, List.of());
    }

    /** One task for each range of partitions. */
    public static Layout cutAt(IndexSet starts) {
        return new Layout(starts.size(), starts, List.of());
    }

    public int tasks() {
        return Math.toIntExact(
                ranges + splits.stream().mapToLong(split -> split.tasks() - 1).sum());
    }

    /** The partitions in one range, out of {@code total}. */
    public IndexRange partitions(int range, int total) {
        if (starts.isEmpty()) {
            return IndexRange.share(total, ranges, range);
        }
        return new IndexRange(starts.get(range), range + 1 < ranges ? starts.get(range + 1) : total);
    }

    /** What a task reads from each of the vertex's inputs, in their order. */
    public List<Part> parts(VertexView vertex, int task) {
        int range = task;
        Split own = null;
        int piece = 0;
        for (Split split : splits) {
            if (range < split.range()) {
                break;
            }
            if (range < split.range() + split.tasks()) {
                own = split;
                piece = range - split.range();
                range = split.range();
                break;
            }
            range -= split.tasks() - 1;
        }
        List<Part> parts = new ArrayList<>();
        for (int position = 0; position < vertex.inputs().size(); position++) {
            InputView input = vertex.inputs().get(position);
            IndexRange producers = producers(vertex, input, range);
            int chunks = own == null ? 1 : own.chunks().get(position);
            IndexRange chunk = IndexRange.share(producers.size(), chunks, piece % chunks);
            piece /= chunks;
            parts.add(new Part(
                    input,
                    new IndexRange(producers.start() + chunk.start(), producers.start() + chunk.end()),
                    input.isPartitioned() ? partitions(range, vertex.partitions()) : IndexRange.first(1)));
        }
        return parts;
    }

    /** Whether every producer that the task reads from has committed. */
    public boolean hasInput(VertexView vertex, int task) {
        return vertex.inputsFinished()
                || parts(vertex, task).stream()
                        .allMatch(part -> part.input().succeeded().containsAll(part.producers()));
    }

    /** Ranges share out the producers of Forward edges and, if nothing else tells them apart, of one Cartesian edge. */
    private IndexRange producers(VertexView vertex, InputView input, int range) {
        boolean shared = input.routing() == Edge.Routing.FORWARD
                || (input.routing() == Edge.Routing.CARTESIAN && isSharedSide(vertex, input));
        return shared ? IndexRange.share(input.tasks(), ranges, range) : IndexRange.first(input.tasks());
    }

    private static boolean isSharedSide(VertexView vertex, InputView side) {
        return vertex.inputs().stream()
                        .noneMatch(input -> input.isPartitioned() || input.routing() == Edge.Routing.FORWARD)
                && vertex.inputs().stream()
                        .filter(InputView::splittable)
                        .findFirst()
                        .filter(first -> first.name().equals(side.name()))
                        .isPresent();
    }

    /**
     * Gives a range one task for each combination of chunks.
     *
     * @param chunks for each input, in their order, how many runs its producers are cut into. With 1, every task of the
     *     range reads all of it. More needs an input that is {@link InputView#splittable}
     */
    public record Split(int range, List<Integer> chunks) {
        public Split {
            chunks = List.copyOf(chunks);
            if (chunks.stream().anyMatch(count -> count < 1)) {
                throw new IllegalArgumentException("an input has at least one chunk");
            }
        }

        public int tasks() {
            return chunks.stream().reduce(1, Math::multiplyExact);
        }
    }

    /** These partitions of these producer tasks. */
    public record Part(InputView input, IndexRange producers, IndexRange partitions) {}
}
