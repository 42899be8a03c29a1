/** Replays a load through a model of a stream graph that the real scaler sizes. */
@NullMarked
package dev.bellows.scaler.simulate;

import org.jspecify.annotations.NullMarked;
