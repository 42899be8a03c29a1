/** What travels on a topic, and which partition it goes to. Stream vertices and batch publishers share it. */
@NullMarked
package dev.bellows.stream.edge;

import org.jspecify.annotations.NullMarked;
