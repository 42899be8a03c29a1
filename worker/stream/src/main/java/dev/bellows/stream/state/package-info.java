/** A key group's state: on the heap while it fits, then in RocksDB. Its changelog in Kafka is the only lasting copy. */
@NullMarked
package dev.bellows.stream.state;

import org.jspecify.annotations.NullMarked;
