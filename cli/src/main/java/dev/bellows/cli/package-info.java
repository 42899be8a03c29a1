/** The {@code bellows} command: its entry point, and what its subcommands share. */
@NullMarked
package dev.bellows.cli;

import org.jspecify.annotations.NullMarked;
