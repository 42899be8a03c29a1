/** The types of columns, and which columns each step takes and gives. */
@NullMarked
package dev.bellows.model.schema;

import org.jspecify.annotations.NullMarked;
