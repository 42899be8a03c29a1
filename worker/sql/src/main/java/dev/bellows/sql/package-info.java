/** Runs {@code sql} steps in an embedded DuckDB. */
@NullMarked
package dev.bellows.sql;

import org.jspecify.annotations.NullMarked;
