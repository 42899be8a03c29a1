/** The binary forms of records and keys, in shuffle data, spill files, edge topics and keyed state. */
@NullMarked
package dev.bellows.runtime.codec;

import org.jspecify.annotations.NullMarked;
