/** The status of a JobGraph. It is all of the controller's memory, and does not grow with the number of tasks. */
@NullMarked
package dev.bellows.crd.status;

import org.jspecify.annotations.NullMarked;
