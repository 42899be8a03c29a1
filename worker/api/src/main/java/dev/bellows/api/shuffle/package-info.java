/** What a shuffle service implements. It sees only opaque blocks by partition, and small named blobs. */
@NullMarked
package dev.bellows.api.shuffle;

import org.jspecify.annotations.NullMarked;
