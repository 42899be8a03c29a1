package dev.bellows.controller.plan;

/** The graph that runs, as gzipped JSON, for a driver to keep beside the status. */
public final class StoredGraph {
    private static final VersionedJson<Graph> JSON = new VersionedJson<>(Graph.class, 1);

    private StoredGraph() {}

    public static byte[] encode(Graph graph) {
        var bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(JSON.write(graph).getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public static Graph decode(byte[] bytes) {
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
            return JSON.read(new String(in.readAllBytes(), StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new IllegalArgumentException("the stored graph is damaged: " + e.getMessage(), e);
        }
    }

    static String hash(Graph graph) {
        return Names.hash(JSON.write(graph).getBytes(StandardCharsets.UTF_8));
    }
}
