/** The pure planner: what should happen next to a graph, given its last status and its pods. It does no I/O. */
@NullMarked
package dev.bellows.controller.plan;

import org.jspecify.annotations.NullMarked;
