/** The commands that look at a graph on a cluster. They only read. */
@NullMarked
package dev.bellows.cli.cluster;

import org.jspecify.annotations.NullMarked;
