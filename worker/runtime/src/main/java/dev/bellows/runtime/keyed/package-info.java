/** Aggregation, joining and sorting within a memory budget. What does not fit goes to disk. */
@NullMarked
package dev.bellows.runtime.keyed;

import org.jspecify.annotations.NullMarked;
