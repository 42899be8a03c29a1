/** The JobGraph resource. */
@NullMarked
package dev.bellows.crd;

import org.jspecify.annotations.NullMarked;
