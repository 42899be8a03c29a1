/** The expression language as manifests may use it: its syntax, variables and functions. Workers evaluate it. */
@NullMarked
package dev.bellows.model.expr;

import org.jspecify.annotations.NullMarked;
