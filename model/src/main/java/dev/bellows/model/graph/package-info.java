/** A graph that has passed every check, with its defaults filled in. Nothing here knows Kubernetes. */
package dev.bellows.model.graph;
