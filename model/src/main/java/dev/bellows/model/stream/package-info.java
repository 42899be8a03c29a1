/** What the controller and a stream pod agree on: the topics that the pod needs, and the sample that it serves. */
@NullMarked
package dev.bellows.model.stream;

import org.jspecify.annotations.NullMarked;
