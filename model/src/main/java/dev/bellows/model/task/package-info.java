/** What the controller tells a batch pod, and what the pod reports back. */
package dev.bellows.model.task;
