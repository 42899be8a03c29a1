/** What a graph's things are called on Kafka, and how a client reaches the brokers. Needs no Kafka library. */
@NullMarked
package dev.bellows.model.kafka;

import org.jspecify.annotations.NullMarked;
