/** A shuffle service plugin, written against {@code dev.bellows.api} alone. */
@NullMarked
package example.encrypted;

import org.jspecify.annotations.NullMarked;
