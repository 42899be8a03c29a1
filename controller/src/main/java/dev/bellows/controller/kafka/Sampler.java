package dev.bellows.controller.kafka;

import dev.bellows.controller.stream.Reading;
import dev.bellows.crd.status.Waiting;
import dev.bellows.model.graph.Graph;
import dev.bellows.model.graph.Mode;
import dev.bellows.model.graph.Vertex;
import dev.bellows.model.kafka.KafkaConnection;
import dev.bellows.model.stream.StreamSample;
import dev.bellows.model.stream.StreamTopics;
import dev.bellows.scaler.stream.History;
import dev.bellows.scaler.stream.StreamScaler;
import dev.bellows.scaler.stream.VertexSample;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One graph's dealings with Kafka, a pass at a time. Not thread-safe. */
final class Sampler implements AutoCloseable {
    private static final Duration UPKEEP_PERIOD = Duration.ofSeconds(30);
    private static final Duration RENEWAL_PERIOD = Duration.ofHours(1);
    private static final Logger LOG = LoggerFactory.getLogger(Sampler.class);

    private final Duration timeout;
    private final Map<String, History> histories = new HashMap<>();
    private final Map<String, Instant> renewalsDue = new HashMap<>();
    private final Map<String, Markers> markers = new HashMap<>();
    private @Nullable Brokers brokers;
    private @Nullable Graph created;
    private Instant upkeepDue = Instant.MIN;

    Sampler(Duration timeout) {
        this.timeout = timeout;
    }

    /** A reading for every stream vertex, with the problem in it if there is one. */
    Map<String, Reading> sample(Watch watch, InstantSource clock) {
        var layout = new TopicLayout(watch.graph(), watch.names());
        List<Vertex> vertices = watch.graph().verticesIn(Mode.STREAM);
        histories.keySet().retainAll(vertices.stream().map(Vertex::name).collect(Collectors.toSet()));
        markers.keySet().retainAll(histories.keySet());
        boolean upkeep = !clock.instant().isBefore(upkeepDue);
        if (upkeep) {
            upkeepDue = clock.instant().plus(UPKEEP_PERIOD);
        }
        Map<String, PodReport> pods = watch.pods().get();
        Instant podsAt = clock.instant();
        var readings = new HashMap<String, Reading>();
        try {
            Brokers kafka = connect(watch, upkeep);
            createTopics(kafka, layout, watch);
            for (Vertex vertex : vertices) {
                PodReport report = pods.getOrDefault(vertex.name(), PodReport.NONE);
                readings.put(vertex.name(), read(kafka, layout, vertex, report, podsAt, upkeep));
            }
        } catch (KafkaProblem problem) {
            // The Secret may have been corrected, or the name may lead elsewhere, by the next pass.
            close();
            for (Vertex vertex : vertices) {
                readings.put(
                        vertex.name(), unusable(pods.getOrDefault(vertex.name(), PodReport.NONE), problem.asWaiting()));
            }
        }
        return readings;
    }

    @Override
    public void close() {
        if (brokers != null) {
            brokers.close();
            brokers = null;
        }
    }

    private Brokers connect(Watch watch, boolean refresh) {
        if (brokers != null && !refresh && watch.graph().equals(created)) {
            return brokers;
        }
        KafkaConnection connection = watch.connection().get();
        if (brokers == null || !brokers.connection().equals(connection)) {
            close();
            brokers = new Brokers(connection, timeout);
        }
        return brokers;
    }

    /** Once for each version of the graph: a topic that vanishes later took records with it, and someone should know. */
    private void createTopics(Brokers kafka, TopicLayout layout, Watch watch) {
        if (!watch.graph().equals(created)) {
            List<NewTopic> wanted = layout.toCreate(watch.replicationFactor(), watch.createsSources());
            // Asking only for the missing ones needs no right to create a topic that an administrator made.
            Set<String> present = kafka.partitionCounts(
                            wanted.stream().map(NewTopic::name).toList())
                    .keySet();
            List<NewTopic> missing = wanted.stream()
                    .filter(topic -> !present.contains(topic.name()))
                    .toList();
            kafka.create(missing);
            kafka.awaitKnown(missing.stream().map(NewTopic::name).toList());
            created = watch.graph();
        }
    }

    private Reading read(
            Brokers kafka, TopicLayout layout, Vertex vertex, PodReport report, Instant at, boolean upkeep) {
        Set<String> needs = layout.needs(vertex);
        Map<String, Integer> counts = kafka.partitionCounts(needs);
        Optional<Waiting> problem = needs.stream()
                .flatMap(topic -> check(layout, topic, counts.get(topic)).stream())
                .findFirst();
        if (problem.isPresent()) {
            return unusable(report, problem.get());
        }
        var inputs = new LinkedHashMap<TopicPartition, TopicLayout.Input>();
        for (TopicLayout.Input input : layout.inputs(vertex)) {
            for (int index = 0; index < counts.getOrDefault(input.topic(), 0); index++) {
                inputs.put(new TopicPartition(input.topic(), index), input);
            }
        }
        // Commits are read first, so that none lies beyond the end that it is compared with.
        Map<TopicPartition, OffsetAndMetadata> committed =
                layout.sources(vertex).isEmpty() ? Map.of() : kafka.committed(layout.group(vertex));
        Map<TopicPartition, Long> starts = kafka.logStarts(inputs.keySet());
        Map<TopicPartition, Long> ends = kafka.stableEnds(inputs.keySet());
        Map<TopicPartition, Long> positions =
                markers.computeIfAbsent(vertex.name(), name -> new Markers()).positions(kafka, committed, ends);
        var partitions = new ArrayList<VertexSample.Partition>();
        inputs.forEach((partition, input) -> {
            long start = starts.getOrDefault(partition, 0L);
            long end = ends.getOrDefault(partition, 0L);
            Long position = positions.get(partition);
            long consumed = position != null ? Math.max(start, position) : input.skipsHistory() ? end : start;
            partitions.add(new VertexSample.Partition(input.producer(), partition.partition(), end, consumed));
        });
        History history = histories
                .getOrDefault(vertex.name(), History.EMPTY)
                .with(sampleOf(vertex, report, partitions, at), vertex.scaling());
        histories.put(vertex.name(), history);
        if (upkeep && !vertex.isPlainContainer()) {
            keepUp(kafka, layout, vertex, committed, starts, isDueForRenewal(vertex, report, at));
        }
        int keyGroups = layout.sources(vertex).stream()
                .mapToInt(topic -> counts.getOrDefault(topic, 1))
                .max()
                // A container that reads no topic has the size that it is given.
                .orElseGet(() -> Math.max(1, StreamScaler.firstSize(vertex, Integer.MAX_VALUE)));
        boolean wouldSeeBacklog = !committed.isEmpty() || vertex.isPlainContainer();
        return new Reading(keyGroups, history, report.samples(), wouldSeeBacklog, null);
    }

    private boolean isDueForRenewal(Vertex vertex, PodReport report, Instant now) {
        boolean due =
                report.equals(PodReport.NONE) && !now.isBefore(renewalsDue.getOrDefault(vertex.name(), Instant.MIN));
        if (due) {
            renewalsDue.put(vertex.name(), now.plus(RENEWAL_PERIOD));
        }
        return due;
    }

    private static Optional<Waiting> check(TopicLayout layout, String topic, @Nullable Integer partitions) {
        Optional<StreamTopics.Topic> own = layout.ownTopic(topic);
        if (partitions == null) {
            String advice = own.isPresent()
                    ? " was deleted with its unread records; create the graph again, with a new stateId if it has one"
                    : " does not exist";
            return Optional.of(Waiting.stall("TopicMissing", "topic " + topic + advice));
        }
        return own.filter(wanted -> wanted.partitions() != partitions)
                .map(wanted -> Waiting.stall(
                        "MaxParallelismChanged",
                        "maxParallelism cannot change from %d to %d, because keys and state are laid out by the partitions of %s; the edit is held back"
                                .formatted(partitions, wanted.partitions(), topic)));
    }

    private static VertexSample sampleOf(
            Vertex vertex, PodReport report, List<VertexSample.Partition> partitions, Instant at) {
        List<VertexSample.Pod> pods = report.samples().values().stream()
                .filter(sample -> sample.state() == StreamSample.State.RUNNING)
                .map(sample -> new VertexSample.Pod(
                        sample.instance(), sample.counts().recordsIn(), sample.busy(), sample.pending()))
                .toList();
        return new VertexSample(at, vertex.isPlainContainer() ? report.ready() : pods.size(), pods, partitions);
    }

    /** Deletes what has been read, and keeps the brokers from expiring the offsets of a group that has no pods. */
    private static void keepUp(
            Brokers kafka,
            TopicLayout layout,
            Vertex vertex,
            Map<TopicPartition, OffsetAndMetadata> committed,
            Map<TopicPartition, Long> starts,
            boolean renew) {
        var read = new HashMap<TopicPartition, Long>();
        committed.forEach((partition, commit) -> {
            boolean trimmed = layout.ownTopic(partition.topic())
                    .map(StreamTopics.Topic::trimBehind)
                    .isPresent();
            if (trimmed && commit.offset() > starts.getOrDefault(partition, Long.MAX_VALUE)) {
                read.put(partition, commit.offset());
            }
        });
        try {
            kafka.deleteBefore(read);
            if (renew && !committed.isEmpty()) {
                kafka.recommit(layout.group(vertex));
            }
        } catch (KafkaProblem problem) {
            LOG.warn(
                    "graph {}: the upkeep of vertex {} will be tried again: {}",
                    layout.graph().name(),
                    vertex.name(),
                    problem.getMessage());
        }
    }

    private static Reading unusable(PodReport report, Waiting problem) {
        return new Reading(0, History.EMPTY, report.samples(), false, problem);
    }
}
