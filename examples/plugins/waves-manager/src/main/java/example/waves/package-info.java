/** A vertex manager plugin, written against {@code dev.bellows.scaler.api} alone. */
@NullMarked
package example.waves;

import org.jspecify.annotations.NullMarked;
