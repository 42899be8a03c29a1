/** The pure planner of stream vertices: their phase and size, from the last status and what was sampled. No I/O. */
@NullMarked
package dev.bellows.controller.stream;

import org.jspecify.annotations.NullMarked;
