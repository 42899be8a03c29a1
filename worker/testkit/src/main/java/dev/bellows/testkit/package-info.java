/** JUnit suites and harnesses that authors of plugins and steps run against their own code. */
@NullMarked
package dev.bellows.testkit;

import org.jspecify.annotations.NullMarked;
