package dev.bellows.runtime.task;

import dev.bellows.api.internal.Pipes;
import dev.bellows.api.shuffle.ShuffleStore;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Step;
import dev.bellows.model.task.TaskAssignment;
import dev.bellows.model.task.TaskReport;
import dev.bellows.runtime.batch.FileShare;
import dev.bellows.runtime.batch.FileTarget;
import dev.bellows.runtime.batch.TaskAccess;
import dev.bellows.runtime.batch.TaskSchemas;
import dev.bellows.runtime.batch.VertexRun;
import dev.bellows.runtime.commit.Commit;
import dev.bellows.runtime.commit.InputListing;
import dev.bellows.runtime.commit.SettledSchemas;
import dev.bellows.runtime.commit.StoreLayout;
import dev.bellows.runtime.exec.Resources;
import dev.bellows.runtime.files.FileChecksums;
import dev.bellows.runtime.files.FileStores;
import dev.bellows.runtime.files.FolderLayout;
import dev.bellows.runtime.files.Split;
import dev.bellows.runtime.files.StoredFile;
import dev.bellows.runtime.keyed.Workspace;
import dev.bellows.runtime.row.CaseWarnings;
import dev.bellows.runtime.user.UserCode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs a vertex's steps over one task's input, and commits what they wrote. */
final class RunRole implements TaskAccess {
    private final Attempt task;
    private final Map<String, FileShare> shares = new HashMap<>();

    private RunRole(Attempt task) throws IOException {
        this.task = task;
        List<Step> reads = task.stepsOf(Operation.ReadFiles.class);
        if (!reads.isEmpty()) {
            InputListing listing = InputListing.of(task.store(), task.layout());
            for (Step step : reads) {
                shares.put(step.name(), shareOf(listing.filesOf(step), listing.checksums()));
            }
        }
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
        TaskAssignment.EarlierRound round = task.assignment().schemasFrom();
        var schemas = new TaskSchemas(
                round == null
                        ? Map.of()
                        : SettledSchemas.after(task.store(), task.plan().vertex(), round));
        Commit commit;
        try (var caseWarnings = CaseWarnings.ofNewTask();
                var resources = new Resources()) {
            commit = new VertexRun(task.plan(), new RunRole(task), schemas, resources).run(caseWarnings);
            task.awaitDelivery();
        }
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        return commit.offer(task.store(), task.layout(), index).report();
    }

    private FileShare shareOf(List<StoredFile> files, Map<String, Long> checksums) throws IOException {
        List<Split> splits = new ArrayList<>();
        for (Split split : Split.share(files, assignment().index(), assignment().count())) {
            splits.add(
                    new Split(FileChecksums.sameContent(split.file(), checksums, files()), split.start(), split.end()));
        }
        Optional<StoredFile> first =
                files.stream().filter(file -> file.size() > 0).findFirst();
        boolean needsSample = first.isPresent()
                && splits.stream()
                        .noneMatch(
                                split -> split.file().path().equals(first.get().path()));
        return new FileShare(
                files,
                needsSample ? List.of(FileChecksums.sameContent(first.get(), checksums, files())) : List.of(),
                splits);
    }

    @Override
    public FileShare filesOf(Step step) {
        return Objects.requireNonNull(shares.get(step.name()));
    }

    @Override
    public List<String> localInputFiles() {
        return shares.values().stream()
                .flatMap(share -> Stream.concat(
                        share.sample().stream(), share.splits().stream().map(Split::file)))
                .map(StoredFile::path)
                .filter(FileStores::isLocal)
                .toList();
    }

    @Override
    public long inputFileBytes() {
        return shares.values().stream()
                .flatMap(share -> share.splits().stream())
                .mapToLong(split -> split.end() - split.start())
                .sum();
    }

    @Override
    public FileTarget targetOf(Step step) throws IOException {
        // Unlike any other run's, so that appending and replacing never meet a name that is taken.
        String token = StoreLayout.digest(task.environment().run() + "/" + id() + "/" + step.name());
        String index = Integer.toString(assignment().index());
        String prefix = FolderLayout.PART + "0".repeat(Math.max(0, 5 - index.length())) + index + "-" + token;
        // Only the first writes rows that all tasks have, and only the last is sure of a producer on a Forward edge.
        boolean isFirstOrLast = assignment().index() == 0
                || assignment().index() == assignment().count() - 1;
        return new FileTarget(task.outputOf(step), id(), prefix, isFirstOrLast);
    }

    @Override
    public Workspace workspace() {
        // The user's program or class needs memory too, and DuckDB would fill all that it is given.
        boolean runsOwnCode = !task.stepsOf(Operation.Exec.class).isEmpty()
                || !task.stepsOf(Operation.UserClass.class).isEmpty();
        return new Workspace(task.host().memoryBytes(), task.scratch()).share(runsOwnCode ? 2 : 1);
    }

    @Override
    public UserCode userCode() {
        return new UserCode(
                task.host().baseDirectory(),
                task.host().variables(),
                task.environment().pod().pluginFolder());
    }

    @Override
    public void showProgress(long recordsIn, long recordsOut) {
        task.host().progress().update(recordsIn, recordsOut);
    }

    @Override
    public FileStores files() {
        return task.files();
    }

    @Override
    public TaskAssignment assignment() {
        return task.assignment();
    }

    @Override
    public String id() {
        return task.id();
    }

    @Override
    public ShuffleStore store() throws IOException {
        return task.store();
    }

    @Override
    public Pipes pipes() throws IOException {
        return task.pipes();
    }
}
