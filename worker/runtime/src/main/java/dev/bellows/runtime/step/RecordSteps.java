package dev.bellows.runtime.step;

import dev.bellows.model.graph.Mode;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Step;
import dev.bellows.runtime.exec.Operator;
import dev.bellows.runtime.user.JavaStep;
import dev.bellows.runtime.user.PipeStep;
import dev.bellows.runtime.user.ReplyStep;
import dev.bellows.runtime.user.UserCode;

/** Makes the operators that work on rows in a batch and in a stream alike. */
public final class RecordSteps {
    private RecordSteps() {}

    /** For {@code filter}, {@code set}, {@code select} and {@code explode}. */
    public static Operator operator(Operation operation) {
        if (operation instanceof Operation.Filter filter) {
            return new FilterStep(filter);
        } else if (operation instanceof Operation.SetFields set) {
            return new SetStep(set);
        } else if (operation instanceof Operation.Select select) {
            return new SelectStep(select);
        } else if (operation instanceof Operation.Explode explode) {
            return new ExplodeStep(explode);
        }
        throw new IllegalArgumentException(
                "this worker cannot run " + operation.getClass().getSimpleName());
    }

    /** For {@code exec} and {@code java}. One with a key must get its records grouped by it. */
    public static Operator program(Step step, Mode mode, UserCode code) {
        if (step.operation() instanceof Operation.Exec exec) {
            return exec.protocol() == Operation.Exec.Protocol.PIPE
                    ? new PipeStep(step.name(), exec, code)
                    : new ReplyStep(step.name(), exec, mode, code);
        }
        return new JavaStep(step.name(), (Operation.UserClass) step.operation(), code);
    }
}
