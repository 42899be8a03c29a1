/** How a vertex's records lie among its tasks, and what keeps its answer the same however many there are. */
@NullMarked
package dev.bellows.model.routing;

import org.jspecify.annotations.NullMarked;
