package dev.bellows.cli;

import dev.bellows.cli.cluster.ExplainCommand;
import dev.bellows.cli.cluster.LogsCommand;
import dev.bellows.cli.cluster.StatusCommand;
import dev.bellows.cli.draw.GraphCommand;
import dev.bellows.cli.run.HeapWatch;
import dev.bellows.cli.run.RunCommand;
import dev.bellows.cli.simulate.SimulateCommand;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

@Command(
        name = "bellows",
        description = "Runs batch and stream graphs, and sizes every stage from its data.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Bellows.Version.class,
        subcommands = {
            RunCommand.class,
            ValidateCommand.class,
            GraphCommand.class,
            SimulateCommand.class,
            StatusCommand.class,
            ExplainCommand.class,
            LogsCommand.class,
            AutoComplete.GenerateCompletion.class,
        })
public final class Bellows {
    private final Surroundings surroundings;
    private final boolean ownsProcess;

    public Bellows(Surroundings surroundings, boolean ownsProcess) {
        this.ownsProcess = ownsProcess;
        this.surroundings = surroundings;
    }

    public static void main(String[] args) {
        Surroundings surroundings = Surroundings.ofProcess();
        int status = ExitCode.SOFTWARE;
        try {
            status = new Bellows(surroundings, true).execute(args);
        } catch (OutOfMemoryError e) {
            surroundings.err().println("bellows: " + HeapWatch.MESSAGE);
        } catch (RuntimeException | Error e) {
            // Exits all the same, or a stream vertex's threads would keep the process alive.
            e.printStackTrace(surroundings.err());
        } finally {
            System.exit(status);
        }
    }

    /** Gives the exit status: 0 on success, 1 when the job fails, 2 for a bad manifest or call. */
    public static int execute(Surroundings surroundings, String... args) {
        return new Bellows(surroundings, false).execute(args);
    }

    private int execute(String[] args) {
        return new CommandLine(this)
                .setOut(new PrintWriter(surroundings.out(), true, StandardCharsets.UTF_8))
                .setErr(new PrintWriter(surroundings.err(), true, StandardCharsets.UTF_8))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((wrong, ignored) -> refuseCall(wrong))
                .setExecutionExceptionHandler((failure, command, ignored) -> report(failure, command))
                .execute(args);
    }

    public Surroundings surroundings() {
        return surroundings;
    }

    /** False when another program calls {@link #execute(Surroundings, String...)}. */
    public boolean ownsProcess() {
        return ownsProcess;
    }

    private static int refuseCall(ParameterException wrong) {
        CommandLine command = wrong.getCommandLine();
        command.getErr().println(wrong.getMessage());
        if (!UnmatchedArgumentException.printSuggestions(wrong, command.getErr())) {
            command.usage(command.getErr());
        }
        return ExitCode.USAGE;
    }

    private static int report(Exception failure, CommandLine command) throws Exception {
        if (HeapWatch.isOutOfMemory(failure)) {
            command.getErr().println("bellows: " + HeapWatch.MESSAGE);
            return ExitCode.SOFTWARE;
        }
        if (failure instanceof UsageException) {
            command.getErr().println(failure.getMessage());
            return ExitCode.USAGE;
        }
        if (failure instanceof IOException || failure instanceof UncheckedIOException) {
            command.getErr().println("bellows: " + failure.getMessage());
            return ExitCode.SOFTWARE;
        }
        throw failure;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "bellows "
                        + Objects.requireNonNullElse(
                                Bellows.class.getPackage().getImplementationVersion(), "(unpackaged)")
            };
        }
    }
}
