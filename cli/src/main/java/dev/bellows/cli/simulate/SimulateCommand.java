package dev.bellows.cli.simulate;

import dev.bellows.cli.Bellows;
import dev.bellows.cli.ManifestArgument;
import dev.bellows.cli.Surroundings;
import dev.bellows.cli.UsageException;
import dev.bellows.model.graph.Graph;
import dev.bellows.scaler.simulate.Outcome;
import dev.bellows.scaler.simulate.Scenario;
import dev.bellows.scaler.simulate.Simulator;
import dev.bellows.scaler.simulate.Trace;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "simulate",
        description = "Replays a load trace through the stream scaler, and reports cost, lateness and rescales.",
        sortOptions = false)
public final class SimulateCommand implements Callable<Integer> {
    /** Counters are longs, and must hold this rate for the longest run. */
    private static final double HIGHEST_RATE = 1e10;

    @ParentCommand
    private Bellows bellows;

    @Mixin
    private ManifestArgument manifest = new ManifestArgument();

    @Option(
            names = "--trace",
            required = true,
            paramLabel = "CSV",
            description = "Events in each step of time, in the columns timestamp and value.")
    private Path trace = Path.of("");

    @Option(
            names = "--peak",
            paramLabel = "RATE",
            description = "Scales the trace to peak at this many records a second.")
    private @Nullable Double peak;

    @Option(names = "--for", paramLabel = "DURATION", description = "Cuts the trace to this length.")
    private @Nullable String length;

    @Mixin
    private ModelOptions model = new ModelOptions();

    @Option(names = "--decisions", paramLabel = "CSV", description = "Writes each rescale as second,parallelism.")
    private @Nullable Path decisions;

    @Option(names = "--svg", paramLabel = "FILE", description = "Draws load, capacity and lag.")
    private @Nullable Path svg;

    @Option(
            names = {"-v", "--verbose"},
            description = "Lists every decision with its reason.")
    private boolean verbose;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default) or json.")
    private Style style = Style.TEXT;

    private enum Style {
        TEXT,
        JSON
    }

    @Override
    public Integer call() {
        Surroundings surroundings = bellows.surroundings();
        Graph graph = manifest.load(surroundings).graph();
        Scenario scenario = model.scenario(graph);
        Outcome outcome = Simulator.run(scenario, load(surroundings));
        if (decisions != null) {
            write(decisions, Report.decisions(outcome), surroundings);
        }
        if (svg != null) {
            write(svg, Chart.of(graph.name(), outcome), surroundings);
        }
        surroundings.out().print(style == Style.JSON ? Report.json(outcome, verbose) : Report.text(outcome, verbose));
        return ExitCode.OK;
    }

    private double[] load(Surroundings surroundings) {
        if (peak != null && !(peak > 0 && peak <= HIGHEST_RATE)) {
            throw new UsageException("--peak: must be above 0 and at most 1e10");
        }
        Duration longest = length == null ? null : ModelOptions.duration("--for", length);
        try (BufferedReader reader =
                Files.newBufferedReader(surroundings.workingDirectory().resolve(trace))) {
            double[] load = Trace.parse(reader.lines().iterator()).load(longest, peak);
            if (peak == null && Arrays.stream(load).anyMatch(rate -> rate > HIGHEST_RATE)) {
                throw new UsageException(trace + ": the rate passes 1e10 a second; scale it with --peak");
            }
            return load;
        } catch (IOException e) {
            throw unusable(trace, e);
        } catch (UncheckedIOException e) {
            throw unusable(trace, Objects.requireNonNull(e.getCause()));
        } catch (IllegalArgumentException e) {
            throw new UsageException(trace + ": " + e.getMessage());
        }
    }

    private void write(Path file, String text, Surroundings surroundings) {
        Path target = surroundings.workingDirectory().resolve(file);
        try {
            if (Files.exists(target)
                    && Files.isSameFile(target, surroundings.workingDirectory().resolve(trace))) {
                throw new UsageException(file + ": is the trace, which would be overwritten");
            }
            Files.writeString(target, text);
        } catch (IOException e) {
            throw unusable(file, e);
        }
    }

    private static UsageException unusable(Path file, IOException cause) {
        String problem = cause.getMessage();
        if (cause instanceof NoSuchFileException) {
            problem = "no such file or folder";
        } else if (cause instanceof AccessDeniedException) {
            problem = "permission denied";
        } else if (cause instanceof CharacterCodingException) {
            problem = "is not UTF-8 text";
        }
        return new UsageException(file + ": " + problem);
    }
}
