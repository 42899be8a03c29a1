/** The built-in vertex managers, and the sizing of vertices that read no edge. */
@NullMarked
package dev.bellows.scaler.batch;

import org.jspecify.annotations.NullMarked;
