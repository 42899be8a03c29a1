package dev.bellows.stream;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Up to which moment each partition of the user's topics has been read. It asks for the end offsets, and notes the
 * time of the question once the consumer has passed the answer. The consumer's own lag would not do, since it reads
 * zero for as long as no fetch comes back. For the stream thread alone.
 */
final class CatchUp {
    private static final long PERIOD_MILLIS = 500;

    private record Target(long askedAt, long end) {}

    private final Admin admin;
    private final Set<String> topics;
    private final Map<TopicPartition, Target> targets = new HashMap<>();
    private final Map<TopicPartition, Long> caughtUpAt = new HashMap<>();
    private final Map<TopicPartition, KafkaFuture<ListOffsetsResultInfo>> answers = new HashMap<>();
    private long askedAt;

    CatchUp(Admin admin, Set<String> topics) {
        this.admin = admin;
        this.topics = topics;
    }

    long caughtUpAt(TopicPartition partition) {
        return caughtUpAt.getOrDefault(partition, 0L);
    }

    /** Called before a poll, when Kafka Streams has worked through all that the last one gave. Never waits. */
    void update(Consumer<?, ?> consumer, long now) {
        if (topics.isEmpty()) {
            return;
        }
        if (answers.values().stream().allMatch(KafkaFuture::isDone)) {
            answers.forEach((partition, answer) -> {
                if (!answer.isCompletedExceptionally()) {
                    targets.putIfAbsent(
                            partition,
                            new Target(
                                    askedAt,
                                    answer.toCompletionStage()
                                            .toCompletableFuture()
                                            .join()
                                            .offset()));
                }
            });
            answers.clear();
            if (now - askedAt >= PERIOD_MILLIS) {
                ask(consumer.assignment(), now);
            }
        }
        targets.keySet().retainAll(consumer.assignment());
        targets.entrySet().removeIf(target -> {
            boolean passed =
                    hasPassed(consumer, target.getKey(), target.getValue().end());
            if (passed) {
                caughtUpAt.put(target.getKey(), target.getValue().askedAt());
            }
            return passed;
        });
    }

    private void ask(Set<TopicPartition> assigned, long now) {
        askedAt = now;
        Map<TopicPartition, OffsetSpec> question = assigned.stream()
                .filter(partition -> topics.contains(partition.topic()))
                .collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.latest()));
        var result = admin.listOffsets(question, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED));
        question.keySet().forEach(partition -> answers.put(partition, result.partitionResult(partition)));
    }

    private static boolean hasPassed(Consumer<?, ?> consumer, TopicPartition partition, long end) {
        try {
            return consumer.position(partition, Duration.ZERO) >= end;
        } catch (TimeoutException positionNotKnownYet) {
            return false;
        }
    }
}
