/** What each kind of step does to columns, keys and event time. */
@NullMarked
package dev.bellows.model.step;

import org.jspecify.annotations.NullMarked;
