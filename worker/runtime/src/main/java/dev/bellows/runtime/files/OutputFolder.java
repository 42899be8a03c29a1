package dev.bellows.runtime.files;

import dev.bellows.model.graph.Operation.WriteFiles;
import dev.bellows.model.graph.Operation.WriteFiles.IfExists;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The folder of one {@code write} step. Tasks stage their files inside it, where readers do not look, because that is
 * the one place known to be writable and on the same volume. Publishing moves them into view, and may be repeated.
 */
public final class OutputFolder {
    static final String SUCCESS = "_SUCCESS";
    private static final String STAGING = "_bellows";

    private final WriteFiles write;
    private final FileStores stores;
    private final FileStore store;
    private final String folder;
    private final String staging;

    /** A file that an attempt staged, and its path within the folder. No two attempts use the same {@code name}. */
    public record StagedFile(String attempt, String name) {}

    /** {@code owner} tells this step's staged files from those of any other step or run. */
    public OutputFolder(WriteFiles write, String owner, FileStores stores) throws IOException {
        this.write = write;
        this.stores = stores;
        this.folder = stores.complete(write.path());
        this.store = stores.holding(folder);
        this.staging = folder + "/" + STAGING + "/" + owner;
    }

    public OutputStream stage(StagedFile file) throws IOException {
        return store.create(stagedPath(file));
    }

    /** Refuses a folder that publishing {@code own} would harm, or that {@code ifExists} says to leave alone. */
    public void checkUsable(List<StagedFile> own) throws IOException {
        if (store.find(folder).isPresent()) {
            throw new UnusableFileException(write.path() + " is a file, and a write step fills a folder");
        }
        // A bucket has no folders, so there a file is in nothing's way.
        for (String path = parentOf(folder);
                store instanceof LocalFileStore && !path.isEmpty();
                path = parentOf(path)) {
            if (store.find(path).isPresent()) {
                throw new UnusableFileException("cannot make the folder " + write.path() + ": " + path + " is a file");
            }
        }
        boolean holdsBase = folder.equals("/") || (stores.base() + "/").startsWith(folder + "/");
        if (write.ifExists() == IfExists.REPLACE && holdsBase) {
            throw new UnusableFileException(
                    "replacing " + write.path() + " would empty the working directory: write to a folder inside it");
        }
        if (write.ifExists() == IfExists.FAIL && !othersThan(own).isEmpty()) {
            throw new UnusableFileException(
                    write.path() + " already holds files: remove them, or set ifExists to Replace or Append");
        }
    }

    /** Old files go only after all the new ones are in place, and the folder has no marker while it changes. */
    public void publish(List<StagedFile> files) throws IOException {
        String marker = folder + "/" + SUCCESS;
        store.delete(List.of(marker));
        for (StagedFile file : files) {
            moveIntoView(file);
        }
        if (write.ifExists() == IfExists.REPLACE) {
            remove(othersThan(files));
        }
        store.create(marker).close();
        removeStaged();
    }

    private void moveIntoView(StagedFile file) throws IOException {
        try {
            store.move(stagedPath(file), publishedPath(file));
        } catch (NoSuchFileException e) {
            if (store.find(publishedPath(file)).isEmpty()) {
                throw new UnusableFileException(
                        stagedPath(file) + " is gone: every pod of the vertex must see the same " + write.path(), e);
            }
        }
    }

    private void remove(List<String> files) throws IOException {
        List<String> entries = store instanceof LocalFileStore local
                ? files.stream().map(file -> local.entryWithin(folder, file)).toList()
                : files;
        store.delete(entries);
        for (String entry : entries) {
            for (String path = parentOf(entry); path.length() > folder.length(); path = parentOf(path)) {
                store.deleteIfEmpty(path);
            }
        }
    }

    /** Removes what was staged and never published, and the folder too if staging is all that it held. */
    public void clean() throws IOException {
        boolean staged = !store.list(staging, subfolder -> true).isEmpty();
        removeStaged();
        if (staged) {
            store.deleteIfEmpty(folder);
        }
    }

    private void removeStaged() throws IOException {
        store.deleteFolder(staging);
        store.deleteIfEmpty(parentOf(staging));
    }

    private List<String> othersThan(List<StagedFile> own) throws IOException {
        Set<String> ownPaths = own.stream().map(this::publishedPath).collect(Collectors.toSet());
        return Listing.visibleIn(store, folder).stream()
                .map(StoredFile::path)
                .filter(path -> !ownPaths.contains(path))
                .toList();
    }

    private String stagedPath(StagedFile file) {
        return staging + "/" + file.attempt() + "/" + file.name();
    }

    private String publishedPath(StagedFile file) {
        return folder + "/" + file.name();
    }

    private static String parentOf(String path) {
        return path.substring(0, path.lastIndexOf('/'));
    }
}
