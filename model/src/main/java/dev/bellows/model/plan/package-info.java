/** The immutable copy of a vertex that its pods read. */
package dev.bellows.model.plan;
