/** Prepares, measures, trims and deletes a graph's topics, on a thread of the graph's own. Knows no Kubernetes. */
@NullMarked
package dev.bellows.controller.kafka;

import org.jspecify.annotations.NullMarked;
