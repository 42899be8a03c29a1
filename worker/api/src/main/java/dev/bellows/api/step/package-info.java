/** What a {@code java} step is written against. Start with {@link dev.bellows.api.step.RecordStep}. */
@NullMarked
package dev.bellows.api.step;

import org.jspecify.annotations.NullMarked;
