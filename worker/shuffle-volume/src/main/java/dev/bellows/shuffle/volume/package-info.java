/** The shuffle service on a file system that all of a graph's pods share. */
@NullMarked
package dev.bellows.shuffle.volume;

import org.jspecify.annotations.NullMarked;
