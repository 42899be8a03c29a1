/** How files come into view in an output folder, and how readers keep clear of that. See docs/publishing.md. */
@NullMarked
package dev.bellows.runtime.publish;

import org.jspecify.annotations.NullMarked;
