/** Parquet files, through parquet-java without Hadoop. Loaded only by a task that meets one. */
@NullMarked
package dev.bellows.runtime.format.parquet;

import org.jspecify.annotations.NullMarked;
