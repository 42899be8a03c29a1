package dev.bellows.e2e.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.bellows.e2e.harness.Await;
import dev.bellows.e2e.harness.Graphs;
import dev.bellows.e2e.harness.PodHistory;
import dev.bellows.e2e.harness.StatusWatch;
import dev.bellows.e2e.harness.Workspace;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/** One graph of a round: its manifest, the faults of its own pods, and its answer worked out without Bellows. */
abstract class Run implements AutoCloseable {
    final Site site;
    final Journal journal;
    final String name;
    final PodHistory pods;
    private final StatusWatch watch;

    Run(Site site, Journal journal, String kind) {
        this.site = site;
        this.journal = journal;
        name = kind + "-" + journal.seed();
        pods = new PodHistory(site.graphs(), name);
        watch = site.graphs().watch(name);
    }

    /** Applies the graph. */
    abstract void start();

    /** Strikes its pods while they work. */
    abstract void disturb(Dice dice);

    /** Called once every fault is over. Waits for the graph to catch up, and compares its output. */
    abstract void assertExact();

    /** Whether an entry of the {@link Site#census} is this graph's input or output, and so may outlive it. */
    boolean keeps(String thing) {
        return thing.matches("topic/%1$s-(in|out)|(object|file)/out/%1$s/(_SUCCESS|part-[^/]+)".formatted(name));
    }

    @Override
    public void close() {
        pods.close();
        watch.close();
    }

    final void apply(String spec) {
        site.graphs().apply(Graphs.graph(name, spec));
    }

    /** Throws if the graph cannot end well, so that no wait for it is in vain. */
    final boolean hasEnded() {
        JsonNode status = watch.status();
        assertThat(status.path("phase").asText()).as("%s: %s", name, status).isNotEqualTo("Failed");
        assertThat(status.findValuesAsText("reason")).as("%s: %s", name, status).doesNotContain("InvalidSpec");
        return status.path("phase").asText().equals("Succeeded");
    }

    final List<Pod> atWork(Predicate<Pod> which) {
        return pods.present().stream()
                .filter(Workspace::isAtWork)
                .filter(which)
                .sorted(Comparator.comparing(pod -> pod.getMetadata().getName()))
                .toList();
    }

    /** One of these pods, once one is at work. Empty if the graph ends first. */
    final Optional<Pod> awaitAtWork(Predicate<Pod> which, Dice dice) {
        List<Pod> found = Await.present(
                "a pod of " + name + " to work",
                () -> Optional.of(atWork(which)).filter(working -> !working.isEmpty() || hasEnded()));
        return found.isEmpty() ? Optional.empty() : Optional.of(dice.oneOf(found));
    }

    /** False if it came too late. */
    final boolean strike(PodFault fault, Pod pod) {
        boolean hit = fault.strike(site.graphs(), pod);
        journal.note("%s %s %s"
                .formatted(fault, hit ? "hit" : "missed", pod.getMetadata().getName()));
        return hit;
    }

    /** Order does not matter, but how often a record comes does. */
    final void assertSameRecords(List<String> actual, List<String> expected) {
        Map<String, Integer> surplus = new TreeMap<>();
        actual.forEach(record -> surplus.merge(record, 1, Integer::sum));
        expected.forEach(record -> surplus.merge(record, -1, Integer::sum));
        surplus.values().removeIf(count -> count == 0);
        assertThat(expected).isNotEmpty();
        assertThat(surplus.entrySet().stream().limit(20))
                .as("%s: the first of %d records that come too often (+) or too seldom (-)", name, surplus.size())
                .isEmpty();
        journal.note("%s is exact: %d records, from %d pods"
                .formatted(name, actual.size(), pods.all().size()));
    }

    static String label(Pod pod, String name) {
        return pod.getMetadata().getLabels().getOrDefault("bellows.dev/" + name, "");
    }

    /** The one form in which every run compares its records. */
    static String totals(Object group, long records, long sum) {
        return "%s: %d records, sum %d".formatted(group, records, sum);
    }

    static String totals(Object group, JsonNode record) {
        return totals(group, record.path("records").asLong(), record.path("sum").asLong());
    }
}
