/** Users' files, on a disk or in an object store: finding them, cutting them into splits and publishing them. */
@NullMarked
package dev.bellows.runtime.files;

import org.jspecify.annotations.NullMarked;
