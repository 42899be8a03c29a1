package dev.bellows.runtime.files;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Finds the files that a {@code read} step's path names. */
public final class Listing {
    private Listing() {}

    /** The files of a file, folder or glob, in the order of their paths. */
    public static List<StoredFile> of(String path, FileStores stores) throws IOException {
        String complete = stores.complete(path);
        FileStore store = stores.holding(complete);
        // A name such as "report [final].csv" is taken as it stands if it exists.
        Optional<StoredFile> single = store.find(complete);
        if (single.isPresent()) {
            return List.of(single.get());
        }
        List<StoredFile> files = selected(store, complete, new Glob(List.of()));
        List<String> names = List.of(complete.split("/", -1));
        // Likewise a folder's name: each wildcard in turn, from the last, is tried as the first that counts.
        for (int first = names.size() - 1; first > 0 && files.isEmpty(); first--) {
            if (Glob.hasWildcard(names.get(first))) {
                String folder = String.join("/", names.subList(0, first));
                files = selected(store, folder, new Glob(names.subList(first, names.size())));
            }
        }
        if (files.isEmpty() && store.find(complete + "/" + OutputFolder.SUCCESS).isEmpty()) {
            throw new UnusableFileException(
                    "no file matches " + path + (path.equals(complete) ? "" : " (looked for " + complete + ")"));
        }
        return files;
    }

    /** The files under a folder that a reader would take for data. */
    static List<StoredFile> visibleIn(FileStore store, String folder) throws IOException {
        return selected(store, folder, new Glob(List.of()));
    }

    private static List<StoredFile> selected(FileStore store, String folder, Glob glob) throws IOException {
        int prefix = folder.length() + 1;
        return store.list(folder, subfolder -> glob.maySelectUnder(subfolder.substring(prefix))).stream()
                .filter(file -> glob.selects(file.path().substring(prefix)))
                .sorted(Comparator.comparing(StoredFile::path))
                .toList();
    }
}
