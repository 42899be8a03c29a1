/** The operator process: its settings, leader election, and the port for probes and metrics. */
@NullMarked
package dev.bellows.operator;

import org.jspecify.annotations.NullMarked;
