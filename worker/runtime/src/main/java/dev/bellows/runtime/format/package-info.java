/** Records to and from Text, Csv, JsonLines and Parquet, as programs and people write them. */
@NullMarked
package dev.bellows.runtime.format;

import org.jspecify.annotations.NullMarked;
