package dev.bellows.sql;

import dev.bellows.runtime.exec.StepFailure;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads DuckDB's errors, which come only as text. */
final class Failures {
    private static final Pattern MISSING_COLUMN =
            Pattern.compile("^Binder Error: (?:Referenced column \"(.+?)\" (?:was )?not found"
                    + "|.* does not have a column named \"(.+?)\""
                    + "|Column \"(.+?)\" (?:does not exist on|in \\w+ list not found))");

    /** What the driver puts before the real error, on a line of its own. */
    private static final Pattern WRAPPER = Pattern.compile(
            "^(?:java.sql.SQLException: )?(?:Invalid Input Error: Attempting to execute .*\\R(?:Error: )?)?");

    private Failures() {}

    static StepFailure of(String step, Exception failure) {
        String message = message(failure);
        if (message.startsWith("Out of Memory Error")) {
            String advice = ". Give the vertex more memory, or a smaller bytesPerTask";
            return StepFailure.retryable(step, message.lines().findFirst().orElseThrow() + advice, failure);
        }
        if (failure instanceof IOException || message.startsWith("IO Error") || message.startsWith("INTERRUPT")) {
            return StepFailure.retryable(step, message, failure);
        }
        if (message.startsWith("Permission Error")) {
            return StepFailure.permanent(
                    step, "a query sees only its inputs; use read and write steps for files. " + message);
        }
        return StepFailure.permanent(
                step,
                missingColumn(failure).isEmpty()
                        ? message
                        : message + "\nA field that only some records have must be named in read.columns or a select");
    }

    static Optional<String> missingColumn(Exception failure) {
        Matcher match = MISSING_COLUMN.matcher(message(failure));
        return match.find()
                ? Stream.of(match.group(1), match.group(2), match.group(3))
                        .filter(Objects::nonNull)
                        .findFirst()
                : Optional.empty();
    }

    private static String message(Exception failure) {
        String message = WRAPPER.matcher(Objects.requireNonNullElse(failure.getMessage(), failure.toString()))
                .replaceFirst("");
        // The excerpt would show the engine's wrapping of the query.
        return message.split("\\s+LINE \\d+:", 2)[0];
    }
}
