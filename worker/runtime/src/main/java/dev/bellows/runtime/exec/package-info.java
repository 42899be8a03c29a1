/** Runs a vertex's steps on one thread, whatever their number and however many records they make. */
@NullMarked
package dev.bellows.runtime.exec;

import org.jspecify.annotations.NullMarked;
