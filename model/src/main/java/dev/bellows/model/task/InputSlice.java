package dev.bellows.model.task;

/**
 * The part of the edge from vertex {@code from} that one task reads: these partitions of these producer tasks.
 *
 * @param epoch the producer's, under which its tasks commit
 * @param committed true if all of these producers are known to have committed, so that a missing commit is a lost one
 */
public record InputSlice(
        String from, int epoch, IndexRange producers, IndexRange partitions, boolean pipelined, boolean committed) {}
