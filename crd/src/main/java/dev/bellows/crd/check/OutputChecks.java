package dev.bellows.crd.check;

import dev.bellows.model.graph.Graph;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Vertex;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** Keeps one step's output from replacing or hiding another's. */
final class OutputChecks {
    private OutputChecks() {}

    static void check(Graph graph, Topology topology) {
        Map<String, String> writers = new LinkedHashMap<>();
        for (Vertex vertex : graph.vertices()) {
            Place place = Objects.requireNonNull(topology.vertices().get(vertex.name()))
                    .place()
                    .at("steps");
            for (Operation.WriteFiles write : vertex.operations(Operation.WriteFiles.class)) {
                if (write.path().isEmpty()) {
                    continue;
                }
                String folder = folderOf(write.path());
                writers.entrySet().stream()
                        .filter(other -> folder.startsWith(other.getKey())
                                || other.getKey().startsWith(folder))
                        .findFirst()
                        .ifPresent(other ->
                                place.refuse("%s overlaps %s, which %s writes; give each write a folder of its own"
                                        .formatted(
                                                Values.quoted(folder),
                                                Values.quoted(other.getKey()),
                                                other.getValue())));
                writers.put(folder, vertex.name());
            }
        }
    }

    /** One spelling for each folder, ending in a slash. A bucket's names are taken as they stand. */
    private static String folderOf(String path) {
        String local = path.replaceFirst("(?i)^file://", "");
        if (local.contains("://")) {
            return local.replaceFirst("/*$", "/");
        }
        Deque<String> names = new ArrayDeque<>();
        for (String name : local.split("/", -1)) {
            if (name.equals("..") && !names.isEmpty() && !names.getLast().equals("../")) {
                names.removeLast();
            } else if (!name.isEmpty() && !name.equals(".")) {
                names.add(name + "/");
            }
        }
        return local.startsWith("/") ? "/" + String.join("", names) : names.isEmpty() ? "./" : String.join("", names);
    }
}
