package dev.bellows.runtime.publish;

/** A file that an attempt staged, and its path within the output folder. No two attempts use the same {@code name}. */
public record StagedFile(String attempt, String name) {}
