/** One batch pod's work: listing, running the steps between edges, committing, publishing and cleaning up. */
@NullMarked
package dev.bellows.runtime.task;

import org.jspecify.annotations.NullMarked;
