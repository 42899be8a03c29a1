package dev.bellows.cli.view;

import dev.bellows.cli.Surroundings;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Shows a graph as it runs. */
public interface Progress {
    /** A table that is redrawn in place on a terminal, and plain lines anywhere else. */
    static Progress of(Surroundings surroundings, PrintStream err) {
        Matcher size = Pattern.compile("([1-9]\\d{0,3}) ([1-9]\\d{0,3})")
                .matcher(surroundings.variables().getOrDefault(Surroundings.TERMINAL_SIZE, ""));
        return size.matches()
                ? new LiveView(err, Integer.parseInt(size.group(1)), Integer.parseInt(size.group(2)))
                : new PlainLog(err);
    }

    void show(Snapshot snapshot);

    /** Adds a line that stays. */
    void say(String line);

    /** Removes what does not stay. */
    void clear();

    /** Shows the last snapshot, whole. */
    void finish(Snapshot snapshot);

    /** Wraps a stream that may lead to the same terminal. */
    OutputStream beside(OutputStream results);
}
