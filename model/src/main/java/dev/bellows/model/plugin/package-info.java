/** The plugin folder, and what the operator knows of a shuffle service without loading its code. */
@NullMarked
package dev.bellows.model.plugin;

import org.jspecify.annotations.NullMarked;
