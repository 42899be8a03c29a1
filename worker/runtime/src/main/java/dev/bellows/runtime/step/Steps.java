package dev.bellows.runtime.step;

import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Step;
import dev.bellows.model.plan.Link;
import dev.bellows.model.plan.VertexPlan;
import dev.bellows.runtime.exec.Operator;
import dev.bellows.runtime.exec.Outlet;
import dev.bellows.runtime.exec.Source;
import dev.bellows.runtime.exec.StepFailure;
import dev.bellows.runtime.keyed.Grouped;
import dev.bellows.runtime.keyed.SortedSource;
import dev.bellows.runtime.keyed.Workspace;
import dev.bellows.runtime.keyed.aggregate.Combiner;
import dev.bellows.runtime.keyed.aggregate.HashAggregate;
import dev.bellows.runtime.keyed.join.HashJoin;
import dev.bellows.runtime.user.JavaStep;
import dev.bellows.runtime.user.PipeStep;
import dev.bellows.runtime.user.ReplyStep;
import dev.bellows.runtime.user.UserCode;
import java.util.List;

/** Makes the running parts of one task, and shares its memory equally among those that need any. */
public final class Steps {
    private final VertexPlan plan;
    private final Workspace share;
    private final UserCode code;

    public Steps(VertexPlan plan, Workspace workspace, UserCode code) {
        this.plan = plan;
        this.code = code;
        int users = 0;
        for (Step step : plan.steps()) {
            users += needsMemory(step.operation()) ? 1 : 0;
        }
        for (Link link : plan.inputs()) {
            users += link.edge().sortBy().isEmpty() ? 0 : 1;
        }
        for (Link link : plan.outputs()) {
            users += link.combiner() == null ? 0 : 1;
        }
        this.share = workspace.share(users);
    }

    private static boolean needsMemory(Operation operation) {
        return operation instanceof Operation.Aggregate
                || operation instanceof Operation.Join
                || operation instanceof Operation.Sql
                || !operation.groupingKey().isEmpty();
    }

    /** The room of each step that needs any. */
    public Workspace share() {
        return share;
    }

    /** For any step but those that read, generate, write or query. One with state is the batch kind. */
    public Operator operator(Step step) {
        List<String> key = step.operation().groupingKey();
        return key.isEmpty() ? ungrouped(step) : new Grouped(key, ungrouped(step), share);
    }

    private Operator ungrouped(Step step) {
        Operation operation = step.operation();
        if (operation instanceof Operation.Filter filter) {
            return new FilterStep(filter);
        } else if (operation instanceof Operation.SetFields set) {
            return new SetStep(set);
        } else if (operation instanceof Operation.Select select) {
            return new SelectStep(select);
        } else if (operation instanceof Operation.Explode explode) {
            return new ExplodeStep(explode);
        } else if (operation instanceof Operation.Aggregate aggregate) {
            return new HashAggregate(
                    aggregate, step.inputs().stream().map(plan::isCombined).toList(), share);
        } else if (operation instanceof Operation.Join join) {
            return new HashJoin(step.name(), join, share);
        } else if (operation instanceof Operation.Exec exec) {
            return exec.protocol() == Operation.Exec.Protocol.PIPE
                    ? new PipeStep(step.name(), exec, code)
                    : new ReplyStep(step.name(), exec, plan.mode(), code);
        } else if (operation instanceof Operation.UserClass userClass) {
            return new JavaStep(step.name(), userClass, code);
        }
        throw StepFailure.permanent(
                step.name(), "this worker cannot run " + operation.getClass().getSimpleName());
    }

    /** Puts the edge's combiner, if it has one, before its sending end. */
    public Outlet outlet(Link link, Outlet edge) {
        Step combiner = link.combiner();
        return combiner == null ? edge : new Combiner(combiner, edge, share);
    }

    /** Puts the edge's sort, if it has one, after its receiving end. */
    public Source source(Link link, Source edge) {
        List<String> sortBy = link.edge().sortBy();
        return sortBy.isEmpty() ? edge : new SortedSource(edge, sortBy, share);
    }
}
