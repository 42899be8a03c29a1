/** An example of a {@code java} step. */
@NullMarked
package example.changes;

import org.jspecify.annotations.NullMarked;
