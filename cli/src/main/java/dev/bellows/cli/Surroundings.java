package dev.bellows.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;

/**
 * What a command takes from its process.
 *
 * @param out for results
 * @param err for progress and problems
 */
public record Surroundings(Path workingDirectory, PrintStream out, PrintStream err, Map<String, String> variables) {
    /** Set by the launcher when standard error is a terminal, which Java cannot find out by itself. */
    public static final String TERMINAL_SIZE = "BELLOWS_TERMINAL_SIZE";

    static Surroundings ofProcess() {
        return new Surroundings(
                Path.of("").toAbsolutePath(), utf8(FileDescriptor.out), utf8(FileDescriptor.err), System.getenv());
    }

    private static PrintStream utf8(FileDescriptor descriptor) {
        return new PrintStream(new FileOutputStream(descriptor), true, StandardCharsets.UTF_8);
    }

    /** Omits the variables, which may hold secrets. */
    @Override
    public String toString() {
        return "Surroundings[workingDirectory=" + workingDirectory + "]";
    }
}
