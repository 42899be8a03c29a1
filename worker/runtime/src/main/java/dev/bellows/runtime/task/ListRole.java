package dev.bellows.runtime.task;

import dev.bellows.model.VersionedJson;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Step;
import dev.bellows.model.task.TaskReport;
import dev.bellows.runtime.files.Listing;
import dev.bellows.runtime.files.StoredFile;
import dev.bellows.runtime.format.FileFormats;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Lists a vertex's input once, so that all of its tasks divide the same files. */
final class ListRole {
    private static final VersionedJson<InputFiles> JSON = new VersionedJson<>(InputFiles.class, 1);

    /** The files of each {@code read} step, by its name. */
    record InputFiles(Map<String, List<StoredFile>> steps) {
        List<StoredFile> of(Step step) {
            return Objects.requireNonNull(steps.get(step.name()), "the listing is of another plan");
        }
    }

    private ListRole() {}

    static TaskReport run(Attempt task) throws IOException, InterruptedException {
        Map<String, List<StoredFile>> steps = new TreeMap<>();
        for (Step step : task.stepsOf(Operation.ReadFiles.class)) {
            Failures.blame(step, () -> steps.put(step.name(), list((Operation.ReadFiles) step.operation(), task)));
        }
        var files = new InputFiles(steps);
        if (!task.store().putIfAbsent(task.layout().listing(), encode(files))) {
            files = stored(task);
        }
        long bytes = files.steps().values().stream()
                .flatMap(List::stream)
                .mapToLong(StoredFile::size)
                .sum();
        return new TaskReport(bytes, 0, 0, 0, Map.of(), null);
    }

    private static List<StoredFile> list(Operation.ReadFiles read, Attempt task) throws IOException {
        List<StoredFile> files = Listing.of(read.path(), task.files());
        for (StoredFile file : files) {
            // Refuses a file of no known format now, and not after other tasks have run.
            FileFormats.of(read, file.path());
        }
        return files;
    }

    static InputFiles stored(Attempt task) throws IOException {
        return decode(task.store()
                .get(task.layout().listing())
                .orElseThrow(() -> new LostInputException(task.plan().vertex(), "its input's listing is gone", null)));
    }

    private static byte[] encode(InputFiles files) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(JSON.write(files).getBytes(StandardCharsets.UTF_8));
        }
        return bytes.toByteArray();
    }

    static InputFiles decode(byte[] bytes) throws IOException {
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
            return JSON.read(new String(in.readAllBytes(), StandardCharsets.UTF_8));
        }
    }
}
