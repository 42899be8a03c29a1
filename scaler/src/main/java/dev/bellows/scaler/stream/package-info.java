/** Sizes stream vertices from sampled counters. {@link dev.bellows.scaler.stream.StreamScaler} is the way in. */
@NullMarked
package dev.bellows.scaler.stream;

import org.jspecify.annotations.NullMarked;
