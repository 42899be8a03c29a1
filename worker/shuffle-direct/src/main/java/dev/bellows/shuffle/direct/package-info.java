/** The shuffle service for pipelined edges: consumers pull from producers over TCP. */
@NullMarked
package dev.bellows.shuffle.direct;

import org.jspecify.annotations.NullMarked;
