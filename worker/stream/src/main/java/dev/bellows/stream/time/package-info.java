/** How far event time has come. Nothing here reads a clock or calls Kafka. */
@NullMarked
package dev.bellows.stream.time;

import org.jspecify.annotations.NullMarked;
