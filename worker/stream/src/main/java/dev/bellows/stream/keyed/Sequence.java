package dev.bellows.stream.keyed;

import dev.bellows.stream.state.State;
import dev.bellows.stream.state.StateKey;

/** Numbers that tell records with one key and one time apart. */
final class Sequence {
    private final State state;
    private final StateKey key;
    private long next;

    Sequence(State state, String step) {
        this.state = state;
        this.key = StateKey.of(step, StateKey.Section.SEQUENCE);
        this.next = state.getLong(key, 0);
    }

    long take() {
        state.putLong(key, next + 1);
        return next++;
    }
}
