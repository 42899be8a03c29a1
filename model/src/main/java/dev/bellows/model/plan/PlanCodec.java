package dev.bellows.model.plan;

import dev.bellows.model.VersionedJson;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** A plan as gzipped JSON, so that a long chain still fits in a ConfigMap. Equal plans give equal bytes. */
public final class PlanCodec {
    private static final VersionedJson<VertexPlan> JSON = new VersionedJson<>(VertexPlan.class, 1);

    private PlanCodec() {}

    public static byte[] encode(VertexPlan plan) {
        var bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(JSON.write(plan).getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public static VertexPlan decode(byte[] bytes) {
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
            return JSON.read(new String(in.readAllBytes(), StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new IllegalArgumentException("the plan is damaged: " + e.getMessage(), e);
        }
    }
}
