package dev.bellows.scaler.api;

import dev.bellows.model.graph.Scaling;
import dev.bellows.model.task.IndexSet;
import java.util.List;

/**
 * What a manager knows of its vertex.
 *
 * @param planned the number of tasks before any input was measured
 * @param partitions how many parts each producer cuts a Hash or Rebalance edge into
 * @param inputs the edges that carry data into the vertex
 * @param started the tasks that have had a pod, including those that have succeeded
 */
public record VertexView(
        String name,
        int planned,
        int partitions,
        Scaling scaling,
        List<InputView> inputs,
        IndexSet started,
        IndexSet succeeded) {
    public VertexView {
        inputs = List.copyOf(inputs);
    }

    /** The inputs on Hash and Rebalance edges. */
    public List<InputView> partitionedInputs() {
        return inputs.stream().filter(InputView::isPartitioned).toList();
    }

    public boolean inputsFinished() {
        return inputs.stream().allMatch(InputView::isFinished);
    }
}
