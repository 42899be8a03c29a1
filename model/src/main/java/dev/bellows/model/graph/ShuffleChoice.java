package dev.bellows.model.graph;

import java.util.Map;

/** The shuffle service that holds a graph's blocking edges and its commits. */
public record ShuffleChoice(String service, Map<String, String> options) {
    public ShuffleChoice {
        options = Sorted.copyOf(options);
    }
}
