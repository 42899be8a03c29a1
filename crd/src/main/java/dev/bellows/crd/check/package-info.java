/** From a manifest to the model: fills in defaults, and finds every problem that the schema cannot. */
@NullMarked
package dev.bellows.crd.check;

import org.jspecify.annotations.NullMarked;
