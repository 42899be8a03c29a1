package dev.bellows.runtime.expr;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One call site of a function of the CEL library, which is not loaded until a record needs it. */
final class LibraryCall {
    private static final int OVERHEAD = 20 * Cost.STEP;

    private final Cost cost;
    private final String name;
    private final String source;
    private @Nullable CelLibrary program;

    LibraryCall(String name, boolean onValue, int count, Cost cost) {
        var call = new StringBuilder(onValue ? "x[0]." : "").append(name).append('(');
        for (int i = onValue ? 1 : 0; i < count; i++) {
            call.append("x[").append(i).append(i + 1 < count ? "], " : "]");
        }
        this.cost = cost;
        this.name = name;
        this.source = call.append(')').toString();
    }

    @Nullable
    Object apply(@Nullable Object[] arguments) {
        if (program == null) {
            program = new CelLibrary(name, source);
        }
        cost.spend(OVERHEAD);
        for (Object argument : arguments) {
            cost.readAll(argument);
        }
        Object result = program.apply(Arrays.asList(arguments));
        if (result instanceof String text) {
            cost.make(text.length());
        } else if (result instanceof byte[] bytes) {
            cost.make(bytes.length);
        }
        return result;
    }
}
