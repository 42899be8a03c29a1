package dev.bellows.runtime.files;

/**
 * A file as a listing found it.
 *
 * @param path complete, in the form that its {@link FileStore} takes
 */
public record StoredFile(String path, long size) {}
