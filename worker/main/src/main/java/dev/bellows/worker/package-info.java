/** The process that runs in a pod. */
@NullMarked
package dev.bellows.worker;

import org.jspecify.annotations.NullMarked;
