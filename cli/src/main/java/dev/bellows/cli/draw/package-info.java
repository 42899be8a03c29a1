/** Pictures of a graph. */
@NullMarked
package dev.bellows.cli.draw;

import org.jspecify.annotations.NullMarked;
