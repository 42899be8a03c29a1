/** The steps that keep state in a stream: aggregates, joins and users' classes. */
@NullMarked
package dev.bellows.stream.keyed;

import org.jspecify.annotations.NullMarked;
