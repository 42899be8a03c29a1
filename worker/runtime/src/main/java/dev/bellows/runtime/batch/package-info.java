/** Runs a batch vertex's steps in one task: on tables where it can, and on rows where it must. */
@NullMarked
package dev.bellows.runtime.batch;

import org.jspecify.annotations.NullMarked;
