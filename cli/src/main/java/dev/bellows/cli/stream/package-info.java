/** Runs a graph's stream vertices in this process, under the planner that the operator uses. */
@NullMarked
package dev.bellows.cli.stream;

import org.jspecify.annotations.NullMarked;
