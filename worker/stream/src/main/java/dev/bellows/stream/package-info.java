/** Runs a stream vertex as a Kafka Streams application. */
@NullMarked
package dev.bellows.stream;

import org.jspecify.annotations.NullMarked;
