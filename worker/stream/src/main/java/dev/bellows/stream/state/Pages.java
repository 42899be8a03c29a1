package dev.bellows.stream.state;

import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** Walks a range of any size a page at a time, so the state may change between steps and no iterator stays open. */
public final class Pages implements Iterator<State.Entry> {
    private static final int PAGE = 256;

    private final State state;
    private final StateKey to;
    private @Nullable StateKey from;
    private Iterator<State.Entry> page = Collections.emptyIterator();

    /** Both ends are included. */
    public Pages(State state, StateKey from, StateKey to) {
        this.state = state;
        this.from = from;
        this.to = to;
    }

    @Override
    public boolean hasNext() {
        if (!page.hasNext() && from != null) {
            List<State.Entry> entries = state.scan(from, to, PAGE);
            from = entries.size() < PAGE ? null : entries.get(PAGE - 1).key().next();
            page = entries.iterator();
        }
        return page.hasNext();
    }

    @Override
    public State.Entry next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return page.next();
    }
}
