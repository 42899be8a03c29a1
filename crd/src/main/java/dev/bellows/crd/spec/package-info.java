/** A manifest as the user wrote it: unchecked, and with no defaults. A list, map or required text left out is empty. */
@NullMarked
package dev.bellows.crd.spec;

import org.jspecify.annotations.NullMarked;
