/** A graph's status in words and bars. It is all drawn from status, so a local run and a cluster look alike. */
@NullMarked
package dev.bellows.cli.view;

import org.jspecify.annotations.NullMarked;
