/** The steps that work on one record at a time, and the factory that turns a plan's steps into operators. */
@NullMarked
package dev.bellows.runtime.step;

import org.jspecify.annotations.NullMarked;
