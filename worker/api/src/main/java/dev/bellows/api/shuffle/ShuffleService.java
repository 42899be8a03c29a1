package dev.bellows.api.shuffle;

import java.io.IOException;

/**
 * Moves data between tasks. Found by {@link java.util.ServiceLoader}, so it needs a public constructor without
 * arguments, which should do no work. A service offers a store, pipes or both.
 */
public interface ShuffleService {
    /** The name that a graph picks it by. */
    String name();

    /**
     * Opens one run's store, for blocking edges and commits. Every pod of the run calls this.
     *
     * @throws IllegalArgumentException when the options are wrong, so that trying again cannot help
     */
    default ShuffleStore openStore(ShuffleContext context) throws IOException {
        throw new IllegalArgumentException("the shuffle service '" + name() + "' cannot hold blocking edges");
    }

    /**
     * Opens one task's end of its pipelined edges.
     *
     * @param directory the run's store, in which tasks may find each other
     */
    default Pipes openPipes(ShuffleContext context, ShuffleStore directory) throws IOException {
        throw new IllegalArgumentException("the shuffle service '" + name() + "' cannot carry pipelined edges");
    }
}
