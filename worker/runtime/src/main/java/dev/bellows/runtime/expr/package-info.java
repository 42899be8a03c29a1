/**
 * Evaluates CEL over records. The parsed tree becomes closures, which know what the library does not: missing fields,
 * mixed arithmetic, decimals and dates. The library still runs most functions, and is loaded only if one is called.
 */
@NullMarked
package dev.bellows.runtime.expr;

import org.jspecify.annotations.NullMarked;
