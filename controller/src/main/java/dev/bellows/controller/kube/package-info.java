/** Carries plans out on Kubernetes: observes pods, writes status, and builds and creates a graph's children. */
@NullMarked
package dev.bellows.controller.kube;

import org.jspecify.annotations.NullMarked;
