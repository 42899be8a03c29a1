package dev.bellows.model.task;

/** The part of the edge from vertex {@code from} that one task reads: these partitions of these producer tasks. */
public record InputSlice(String from, IndexRange producers, IndexRange partitions, boolean pipelined) {}
