/** Users' files, on a disk or in an object store: finding them and cutting them into splits. */
@NullMarked
package dev.bellows.runtime.files;

import org.jspecify.annotations.NullMarked;
