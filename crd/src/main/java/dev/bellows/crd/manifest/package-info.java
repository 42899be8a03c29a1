/** Reads a manifest file as kubectl and the API server would. */
@NullMarked
package dev.bellows.crd.manifest;

import org.jspecify.annotations.NullMarked;
