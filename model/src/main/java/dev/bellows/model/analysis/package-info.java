/**
 * What is known of the records at each step, and what follows from it: how a vertex may be divided, and which names
 * are mistakes. It reads {@link dev.bellows.model.step.StepFacts}, and names no operation itself.
 */
@NullMarked
package dev.bellows.model.analysis;

import org.jspecify.annotations.NullMarked;
