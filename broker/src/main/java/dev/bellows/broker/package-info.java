/** A single-node Kafka broker, for runs on a laptop, for tests and for trial clusters. */
@NullMarked
package dev.bellows.broker;

import org.jspecify.annotations.NullMarked;
