/** The steps that run users' own code: a program for {@code exec}, a class for {@code java}. */
@NullMarked
package dev.bellows.runtime.user;

import org.jspecify.annotations.NullMarked;
