/** Records, and the values that they hold. */
@NullMarked
package dev.bellows.runtime.row;

import org.jspecify.annotations.NullMarked;
