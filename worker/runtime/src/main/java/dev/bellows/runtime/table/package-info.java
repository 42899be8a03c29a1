/** Typed tables in a task's DuckDB, and the one adapter between them and rows. */
@NullMarked
package dev.bellows.runtime.table;

import org.jspecify.annotations.NullMarked;
