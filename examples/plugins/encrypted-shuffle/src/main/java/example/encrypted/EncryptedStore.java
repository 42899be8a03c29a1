package example.encrypted;

import dev.bellows.api.shuffle.FileBackedStore;
import dev.bellows.api.shuffle.ShuffleContext;
import dev.bellows.api.shuffle.StoreNames;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** {@link FileBackedStore} does the partitions and the index, which leaves whole files and ranges of them. */
final class EncryptedStore extends FileBackedStore {
    private final Path root;
    private final EncryptedFiles files;

    EncryptedStore(ShuffleContext context, Path root, EncryptedFiles files) {
        super(context);
        this.root = root;
        this.files = files;
    }

    @Override
    protected void putFile(String name, Content content) throws IOException {
        try (InputStream in = content.open(0, content.size())) {
            createWhole(name, in);
        }
    }

    @Override
    protected InputStream openRange(String name, long offset, long length) throws IOException {
        return files.read(resolve(name), offset);
    }

    @Override
    public boolean putIfAbsent(String name, byte[] content) throws IOException {
        try {
            createWhole(name, new ByteArrayInputStream(content));
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        }
    }

    /** A hard link appears at once and never replaces, which is just what a commit needs. */
    private void createWhole(String name, InputStream content) throws IOException {
        Path target = resolve(name);
        // No store name starts with a dot, so no listing finds a draft.
        Path draft = Files.createDirectories(root.resolve(".drafts"))
                .resolve(UUID.randomUUID().toString());
        try {
            files.write(content, draft);
            Files.createDirectories(Objects.requireNonNull(target.getParent()));
            Files.createLink(target, draft);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    @Override
    public Optional<byte[]> get(String name) throws IOException {
        try (InputStream in = files.read(resolve(name), 0)) {
            return Optional.of(in.readAllBytes());
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    @Override
    public List<String> list(String folder) throws IOException {
        return allUnder(resolve(folder)).stream()
                .filter(Files::isRegularFile)
                .map(file -> root.relativize(file).toString())
                .sorted()
                .toList();
    }

    @Override
    public void deleteRun() throws IOException {
        for (Path path : allUnder(root)) {
            Files.deleteIfExists(path);
        }
    }

    /** Children come before their folder. */
    private static List<Path> allUnder(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.sorted(Comparator.reverseOrder()).toList();
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }

    private Path resolve(String name) {
        return root.resolve(StoreNames.check(name));
    }
}
