package dev.bellows.runtime.exec;

import dev.bellows.model.graph.Step;
import dev.bellows.model.plan.Link;
import dev.bellows.model.plan.VertexPlan;
import dev.bellows.runtime.row.BadRecordException;
import dev.bellows.runtime.row.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Moves records through a stream vertex's steps, depth first: each has left the vertex before the next is made, so nothing
 * piles up between steps. The path is kept in an array, not on the call stack, so a chain may be of any length.
 *
 * <p>A root is an incoming edge, {@code Input.vertex(from)}, or a step with no inputs, {@code Input.step(name)}. Feed
 * them with {@link #push}. What an operator throws comes out as a {@link StepFailure};
 * what an outlet throws comes out as it is.
 */
public final class StepExecutor implements AutoCloseable {
    private final Map<Step.Input, Node> nodes = new HashMap<>();
    private final List<Operator> operators = new ArrayList<>();
    private final Edges edges;
    private final Node[] path;
    private long recordsIn;

    /**
     * @param operatorOf is asked for each step that has inputs
     * @param outletOf is asked for each outgoing edge
     */
    public StepExecutor(VertexPlan plan, Function<Step, Operator> operatorOf, Function<Link, Outlet> outletOf) {
        edges = new Edges(plan, Set.of(), outletOf);
        for (Link link : plan.inputs()) {
            addRoot(Step.Input.vertex(link.edge().from()));
        }
        Node last = null;
        for (Step step : plan.steps()) {
            try {
                last = step.inputs().isEmpty()
                        ? addRoot(Step.Input.step(step.name()))
                        : addStep(step, operatorOf.apply(step));
            } catch (RuntimeException e) {
                close();
                throw StepFailure.of(step.name(), e);
            }
        }
        if (last != null) {
            last.feedsEdges = true;
        }
        path = new Node[nodes.size()];
    }

    private Node addRoot(Step.Input root) {
        var node = new Node(root.name(), null, edges);
        nodes.put(root, node);
        return node;
    }

    private Node addStep(Step step, Operator operator) {
        operators.add(operator);
        var node = new Node(step.name(), operator, edges);
        for (int i = 0; i < step.inputs().size(); i++) {
            node(step.inputs().get(i)).readers.add(new Node.Reader(node, i));
        }
        nodes.put(Step.Input.step(step.name()), node);
        return node;
    }

    /** Takes one record of a root through all the steps. */
    public void push(Step.Input root, Row row) {
        Node node = node(root);
        recordsIn++;
        node.emit(row);
        drain(node);
    }

    /** Handles a record that a root could not read. */
    public void reject(Step.Input root, BadRecordException bad) {
        recordsIn++;
        edges.sendBad(root.name(), bad, null);
    }

    /** Lets a step emit between records, as when a window closes. Not to be called from inside a step. */
    public void act(String step, Consumer<Output> action) {
        act(node(Step.Input.step(step)), action);
    }

    private void act(Node node, Consumer<Output> action) {
        node.cause = null;
        try {
            action.accept(node);
        } catch (RuntimeException e) {
            handle(node, e);
        }
        drain(node);
    }

    private void drain(Node start) {
        int depth = 0;
        path[0] = start;
        try {
            while (depth >= 0) {
                Node node = path[depth];
                Row row = node.current;
                if (row == null && (row = nextOutput(node)) == null) {
                    depth--;
                } else {
                    Node reader = handOver(node, row);
                    if (reader != null && reader.hasOutput()) {
                        path[++depth] = reader;
                    }
                }
            }
        } finally {
            // After a failure, a caller that goes on must not meet the remains of this record.
            for (; depth >= 0; depth--) {
                path[depth].discardOutput();
            }
        }
    }

    private @Nullable Row nextOutput(Node node) {
        while (node.hasOutput()) {
            Row row;
            try {
                row = node.takeOutput();
            } catch (RuntimeException e) {
                handle(node, e);
                continue;
            }
            if (row != null && node.feedsEdges) {
                edges.sendResult(node.name, row);
            }
            node.nextReader = 0;
            return row;
        }
        return null;
    }

    /** Gives the record to the node's next reader, and returns that reader. */
    private @Nullable Node handOver(Node from, Row row) {
        if (from.readers.isEmpty()) {
            return null;
        }
        Node.Reader reader = from.readers.get(from.nextReader++);
        from.current = from.nextReader < from.readers.size() ? row : null;
        Node node = reader.node();
        node.cause = row;
        try {
            Objects.requireNonNull(node.operator).accept(reader.input(), row, node);
        } catch (RuntimeException e) {
            node.discardOutput();
            handle(node, e);
        }
        return node;
    }

    private void handle(Node node, RuntimeException thrown) {
        if (thrown instanceof BadRecordException bad) {
            edges.sendBad(node.name, bad, node.cause);
        } else {
            throw StepFailure.of(node.name, thrown);
        }
    }

    private Node node(Step.Input input) {
        Node node = nodes.get(input);
        if (node == null) {
            throw new IllegalArgumentException("the vertex has no step or input named " + input.name());
        }
        return node;
    }

    /** Records that the roots gave, bad ones included. */
    public long recordsIn() {
        return recordsIn;
    }

    /** Records that left the last step. */
    public long recordsOut() {
        return edges.recordsOut();
    }

    /** Bad and late records that no edge took. */
    public long dropped() {
        return edges.dropped();
    }

    /** Closes every operator, even if one of them throws. */
    @Override
    public void close() {
        RuntimeException first = null;
        for (Operator operator : operators) {
            try {
                operator.close();
            } catch (RuntimeException e) {
                first = first == null ? e : first;
            }
        }
        operators.clear();
        if (first != null) {
            throw first;
        }
    }
}
