/** Turns the statuses that the reconciler writes into Micrometer meters. */
@NullMarked
package dev.bellows.controller.metrics;

import org.jspecify.annotations.NullMarked;
