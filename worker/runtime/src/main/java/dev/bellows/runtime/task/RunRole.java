package dev.bellows.runtime.task;

import dev.bellows.model.graph.Format;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Step;
import dev.bellows.model.plan.Link;
import dev.bellows.model.plan.VertexPlan;
import dev.bellows.model.routing.Copies;
import dev.bellows.model.routing.RoutedVertex;
import dev.bellows.model.task.InputSlice;
import dev.bellows.model.task.TaskReport;
import dev.bellows.runtime.commit.Commit;
import dev.bellows.runtime.commit.InputListing;
import dev.bellows.runtime.commit.StoreLayout;
import dev.bellows.runtime.edge.DeferredSink;
import dev.bellows.runtime.edge.EdgeReader;
import dev.bellows.runtime.edge.EdgeWriter;
import dev.bellows.runtime.edge.StoredOutput;
import dev.bellows.runtime.exec.Operator;
import dev.bellows.runtime.exec.Outlet;
import dev.bellows.runtime.exec.Roots;
import dev.bellows.runtime.exec.Source;
import dev.bellows.runtime.exec.StepExecutor;
import dev.bellows.runtime.files.ChangedFileException;
import dev.bellows.runtime.files.FileChecksums;
import dev.bellows.runtime.files.Split;
import dev.bellows.runtime.files.StoredFile;
import dev.bellows.runtime.format.FileSource;
import dev.bellows.runtime.format.parquet.PageChecksums;
import dev.bellows.runtime.keyed.Workspace;
import dev.bellows.runtime.keyed.join.JoinKeys;
import dev.bellows.runtime.row.CaseWarnings;
import dev.bellows.runtime.sql.TaskQueries;
import dev.bellows.runtime.step.EdgeFields;
import dev.bellows.runtime.step.Generator;
import dev.bellows.runtime.step.KeyOwnership;
import dev.bellows.runtime.step.Steps;
import dev.bellows.runtime.user.UserCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** Runs a vertex's steps over one task's input, and commits what they wrote. */
final class RunRole {
    /** The edges' buffers get this fraction of the memory, and so do the output files. The steps get the rest. */
    private static final int BUFFER_SHARE = 6;

    private final Attempt task;
    private final VertexPlan plan;
    private final Resources resources;
    private final long edgeBytes;
    private final long fileBytes;
    private final Steps steps;
    private final TaskQueries queries;
    private final EdgeFields edgeFields;
    private final CaseWarnings caseWarnings;
    private final Map<String, FileSource> fileSources = new HashMap<>();
    private final Map<String, EdgeReader> inputs = new HashMap<>();
    private final Map<String, EdgeWriter> outputs = new HashMap<>();
    private final Map<String, FileSink> fileSinks = new HashMap<>();
    private final Map<String, DeferredSink> deferredSinks = new HashMap<>();
    private final List<StoredFile> readByQuery = new ArrayList<>();
    private long splitBytes;

    private RunRole(Attempt task, Resources resources, CaseWarnings caseWarnings) {
        this.caseWarnings = caseWarnings;
        this.task = task;
        this.plan = task.plan();
        this.resources = resources;
        long memory = task.host().memoryBytes();
        int edges = plan.outputs().size();
        int writes = task.stepsOf(Operation.WriteFiles.class).size();
        edgeBytes = memory / BUFFER_SHARE / Math.max(1, edges);
        fileBytes = memory / BUFFER_SHARE / Math.max(1, writes);
        steps = new Steps(
                plan,
                new Workspace(memory - edges * edgeBytes - writes * fileBytes, task.scratch()),
                new UserCode(
                        task.host().baseDirectory(),
                        task.host().variables(),
                        task.environment().pod().pluginFolder()));
        queries = new TaskQueries(
                plan,
                new Workspace(memory, task.scratch()),
                steps.share(),
                from -> Objects.requireNonNull(inputs.get(from)).summary());
        edgeFields = new EdgeFields(
                plan,
                read -> !Objects.requireNonNull(fileSources.get(read.name()))
                        .headers()
                        .isEmpty());
    }

    static TaskReport run(Attempt task) throws IOException, InterruptedException {
        int index = task.assignment().index();
        Optional<Commit> earlier = Commit.find(task.store(), task.layout(), index);
        if (earlier.isPresent()) {
            return earlier.get().report();
        }
        if (index == 0) {
            // Publishing checks again. This only spares the work, so one task's look is enough.
            for (Step step : task.stepsOf(Operation.WriteFiles.class)) {
                Failures.blame(step, () -> task.outputOf(step).checkBeforeWork(new OutputGuard(task, step)));
            }
        }
        Commit commit;
        try (var caseWarnings = CaseWarnings.ofNewTask();
                var resources = new Resources()) {
            commit = new RunRole(task, resources, caseWarnings).execute();
        }
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        return commit.offer(task.store(), task.layout(), index).report();
    }

    private Commit execute() throws IOException, InterruptedException {
        for (Link link : plan.outputs()) {
            outputs.put(link.edge().to(), resources.add(new EdgeWriter(task, link, edgeBytes)));
        }
        Copies copies = Copies.inTask(RoutedVertex.of(plan), task.assignment().index());
        var keys = new KeyOwnership(plan, link -> sliceOf(link).partitions()::contains);
        try (var executor = new StepExecutor(
                plan, copies, step -> keys.guard(step, queries.watch(step, operator(step))), this::outlet)) {
            TaskProgress progress = task.host().progress();
            new Roots(executor, sources()).run(() -> progress.update(executor.recordsIn(), executor.recordsOut()));
            JoinKeys.requireJoinable(plan, mapValues(inputs, EdgeReader::keyKinds));
            requireUnchanged(readByQuery);
            task.awaitDelivery();
            return commit(executor);
        }
    }

    private Outlet outlet(Link link) {
        Outlet edge = steps.outlet(
                link, Objects.requireNonNull(outputs.get(link.edge().to())));
        return edgeFields.watch(link.edge(), queries.watch(link, edge));
    }

    private Operator operator(Step step) {
        try {
            if (step.operation() instanceof Operation.WriteFiles) {
                var sink = new FileSink(task, step, fileBytes);
                fileSinks.put(step.name(), sink);
                return sink;
            }
            if (step.operation() instanceof Operation.Sql sql) {
                return queries.operator(step, sql);
            }
            if (step.operation() instanceof Operation.WriteTopic write) {
                return deferred(step, write.format());
            }
            return step.operation() instanceof Operation.Print print
                    ? deferred(step, print.format())
                    : steps.operator(step);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Operator deferred(Step step, Format format) throws IOException {
        String output = StoreLayout.outputOf(step);
        var sink = new DeferredSink(resources.add(new StoredOutput(task, output, 1)), format);
        deferredSinks.put(output, sink);
        return sink;
    }

    private Map<Step.Input, Source> sources() throws IOException {
        Map<Step.Input, Source> sources = new LinkedHashMap<>();
        for (Link link : plan.inputs()) {
            sources.put(Step.Input.vertex(link.edge().from()), edgeSource(link));
        }
        List<Step> reads = task.stepsOf(Operation.ReadFiles.class);
        if (!reads.isEmpty()) {
            InputListing listing = InputListing.of(task.store(), task.layout());
            for (Step step : reads) {
                sources.put(Step.Input.step(step.name()), fileSource(step, listing));
            }
        }
        for (Step step : task.stepsOf(Operation.Generate.class)) {
            var generator = new Generator((Operation.Generate) step.operation());
            sources.put(
                    Step.Input.step(step.name()),
                    generator.slice(task.assignment().index(), task.assignment().count()));
        }
        for (Step step : plan.steps()) {
            if (step.inputs().isEmpty() && step.operation() instanceof Operation.Sql sql) {
                sources.put(Step.Input.step(step.name()), queries.source(step, sql));
            }
        }
        sources.values().forEach(source -> resources.add(source::close));
        return sources;
    }

    private Source edgeSource(Link link) throws IOException {
        var reader = new EdgeReader(task, sliceOf(link));
        resources.add(reader::close);
        inputs.put(link.edge().from(), reader);
        return steps.source(link, reader);
    }

    private Source fileSource(Step step, InputListing listing) throws IOException {
        List<StoredFile> files = listing.filesOf(step);
        List<Split> splits = new ArrayList<>();
        for (Split split :
                Split.share(files, task.assignment().index(), task.assignment().count())) {
            StoredFile file = FileChecksums.sameContent(split.file(), listing.checksums(), task.files());
            splits.add(new Split(file, split.start(), split.end()));
        }
        splitBytes +=
                splits.stream().mapToLong(split -> split.end() - split.start()).sum();
        boolean leftToQuery = queries.takeOver(step, files, splits, task.files().base());
        if (leftToQuery) {
            splits.forEach(split -> readByQuery.add(split.file()));
            requireUnchanged(readByQuery);
            for (Split split : splits) {
                PageChecksums.verify(task.files().holding(split.file().path()), split);
            }
        }
        var source =
                new FileSource((Operation.ReadFiles) step.operation(), leftToQuery ? List.of() : splits, task.files());
        queries.watch(step, source);
        fileSources.put(step.name(), source);
        return source;
    }

    /** DuckDB opens its files by name, so their versions are checked before and after. */
    private void requireUnchanged(List<StoredFile> files) throws IOException {
        for (StoredFile file : files) {
            if (!task.files().holding(file.path()).isUnchanged(file)) {
                throw new ChangedFileException(file);
            }
        }
    }

    private InputSlice sliceOf(Link link) {
        return task.assignment().inputs().stream()
                .filter(slice -> slice.from().equals(link.edge().from()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "the task has no slice of " + link.edge().id()));
    }

    private Commit commit(StepExecutor executor) {
        Map<String, TaskReport.EdgeOutput> sent = mapValues(outputs, EdgeWriter::sent);
        Map<String, Long> records = mapValues(deferredSinks, DeferredSink::records);
        sent.forEach((consumer, output) -> records.put(StoreLayout.outputTo(consumer), output.records()));
        long inputBytes = splitBytes
                + inputs.values().stream().mapToLong(EdgeReader::bytes).sum();
        var report = new TaskReport(
                inputBytes,
                executor.recordsIn(),
                executor.recordsOut(),
                executor.dropped(),
                sent,
                null,
                edgeFields
                        .warning()
                        .or(() -> caseWarnings.all().stream().findFirst())
                        .orElse(null));
        return new Commit(
                task.id(),
                report,
                mapValues(outputs, EdgeWriter::keyKinds),
                mapValues(fileSinks, FileSink::files),
                records,
                queries.sentColumns());
    }

    private static <A, B> Map<String, B> mapValues(Map<String, A> entries, Function<A, B> change) {
        Map<String, B> changed = new HashMap<>();
        entries.forEach((name, value) -> changed.put(name, change.apply(value)));
        return changed;
    }
}
