package dev.bellows.model.graph;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A connection between two vertices. At most one edge joins a pair, so either end names it for the other.
 *
 * @param key routes a Hash edge; on any other edge it only names the fields that a join matches
 */
public record Edge(
        String from,
        String to,
        Routing routing,
        List<String> key,
        List<String> sortBy,
        @Nullable Expression when,
        Exchange exchange,
        Output output) {

    public Edge {
        key = List.copyOf(key);
        sortBy = List.copyOf(sortBy);
    }

    public boolean carriesData() {
        return routing != Routing.ORDER;
    }

    /** Unique in the graph, because a vertex's name has no dot. Safe in a path and in a topic's name. */
    public String id() {
        return from + "." + to;
    }

    public enum Routing {
        @JsonProperty("Hash")
        HASH,
        @JsonProperty("Rebalance")
        REBALANCE,
        @JsonProperty("Forward")
        FORWARD,
        @JsonProperty("Broadcast")
        BROADCAST,
        @JsonProperty("Cartesian")
        CARTESIAN,
        @JsonProperty("Order")
        ORDER
    }

    public enum Exchange {
        @JsonProperty("Blocking")
        BLOCKING,
        @JsonProperty("Pipelined")
        PIPELINED
    }

    /** Which of the producer's records the edge takes. */
    public enum Output {
        @JsonProperty("Main")
        MAIN,
        @JsonProperty("Errors")
        ERRORS,
        @JsonProperty("Late")
        LATE
    }
}
