/** The plugin interface for sizing a batch vertex and releasing its tasks. */
@NullMarked
package dev.bellows.scaler.api;

import org.jspecify.annotations.NullMarked;
