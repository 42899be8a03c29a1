/** {@code bellows simulate}: its options, its report and its chart. */
@NullMarked
package dev.bellows.cli.simulate;

import org.jspecify.annotations.NullMarked;
