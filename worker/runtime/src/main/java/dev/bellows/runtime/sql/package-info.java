/** The {@code sql} step, apart from its engine: records have no fixed columns, and here they are given some. */
@NullMarked
package dev.bellows.runtime.sql;

import org.jspecify.annotations.NullMarked;
