package dev.bellows.model.task;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Partition sizes as one bit each, on a scale with eight steps to a doubling: within 5% of the truth. */
final class LogScaleSizes {
    private static final int STEPS_PER_DOUBLING = 8;
    private static final int LEVELS = STEPS_PER_DOUBLING * Long.SIZE;

    private LogScaleSizes() {}

    static IndexSet encode(List<Long> sizes, int groupWidth) {
        IntStream.Builder bits = IntStream.builder();
        for (int start = 0; start < sizes.size(); start += groupWidth) {
            double sum = 0;
            for (long size : sizes.subList(start, Math.min(sizes.size(), start + groupWidth))) {
                sum += (double) size;
            }
            if (sum > 0) {
                long level = Math.round(STEPS_PER_DOUBLING * Math.log(sum) / Math.log(2));
                bits.add(start / groupWidth * LEVELS + (int) Math.min(level, LEVELS - 1));
            }
        }
        return IndexSet.of(bits.build().toArray());
    }

    /** Shares each group's size evenly among its partitions. */
    static List<Long> decode(IndexSet bits, int partitions, int groupWidth) {
        long[] sizes = new long[partitions];
        bits.stream().forEach(bit -> {
            long start = (long) (bit / LEVELS) * groupWidth;
            if (bit < 0 || start >= partitions) {
                throw new IllegalArgumentException("a size for a partition that does not exist");
            }
            int end = (int) Math.min(partitions, start + groupWidth);
            double sum = Math.pow(2, (double) (bit % LEVELS) / STEPS_PER_DOUBLING);
            Arrays.fill(sizes, (int) start, end, Math.round(sum / (double) (end - start)));
        });
        return Arrays.stream(sizes).boxed().toList();
    }
}
