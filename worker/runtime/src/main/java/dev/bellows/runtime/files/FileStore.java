package dev.bellows.runtime.files;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Where users' files are. A path is complete, such as {@code /data/a.csv} or {@code s3://bucket/a.csv}, is not escaped,
 * and has no trailing slash. Folders come and go with their files. A missing file is a {@link
 * java.nio.file.NoSuchFileException}, and a refusal an {@link java.nio.file.AccessDeniedException}.
 */
public interface FileStore extends Closeable {
    /** Empty when the path is a folder or names nothing. */
    Optional<StoredFile> find(String path) throws IOException;

    /**
     * The files at any depth under a folder, in any order; none if the folder is missing.
     *
     * @param worthEntering says of a subfolder's complete path whether it can hold a wanted file. It only saves work,
     *     so a store that lists by prefix may ignore it
     */
    List<StoredFile> list(String folder, Predicate<String> worthEntering) throws IOException;

    /** Reads from an offset, which may be the file's size, to the end. Closing early must be cheap. */
    InputStream open(String path, long offset) throws IOException;

    /** Creates or replaces a file. It is complete and durable once the stream is closed. */
    OutputStream create(String path) throws IOException;

    /** Replaces {@code to}, which appears whole or not at all, and then removes {@code from}. */
    void move(String from, String to) throws IOException;

    /** Removes files, ignoring those that are missing. */
    void delete(List<String> paths) throws IOException;

    /** Removes a folder and all that is under it, if it exists. */
    void deleteFolder(String folder) throws IOException;

    /** Removes a folder that holds nothing. A store whose folders are only prefixes has nothing to do. */
    default void deleteIfEmpty(String folder) throws IOException {}

    @Override
    default void close() throws IOException {}
}
