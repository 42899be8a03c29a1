package dev.bellows.stream.edge;

import dev.bellows.model.plan.Link;
import dev.bellows.runtime.codec.KeyEncoder;

/** The sending end of an edge into a stream vertex. For one thread. */
public final class EdgeSender {
    private final Link link;
    private final String topic;
    private final Sender sender;
    private final KeyEncoder key;
    private final EdgeCodec codec = new EdgeCodec();
    private int turn;

    public EdgeSender(Link link, String topic, Sender sender) {
        this.link = link;
        this.topic = topic;
        this.sender = sender;
        this.key = new KeyEncoder(link.edge().key());
    }

    public void send(EdgeMessage.Data data) {
        switch (link.edge().routing()) {
            case HASH -> sendTo(key.encode(data.row()).partition(link.partitions()), data);
            case FORWARD -> sendTo(data.lane() % link.partitions(), data);
            case REBALANCE -> {
                sendTo(turn, data);
                turn = (turn + 1) % link.partitions();
            }
            case BROADCAST -> sendToAll(data);
            case CARTESIAN, ORDER ->
                throw new IllegalArgumentException(
                        "a stream has no " + link.edge().routing() + " edge with records");
        }
    }

    private void sendTo(int partition, EdgeMessage.Data data) {
        sender.send(topic, partition, null, codec.encode(data));
    }

    public void sendToAll(EdgeMessage message) {
        byte[] value = codec.encode(message);
        for (int partition = 0; partition < link.partitions(); partition++) {
            sender.send(topic, partition, null, value);
        }
    }
}
