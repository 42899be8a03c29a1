package dev.bellows.controller.kube;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The labels on a graph's children, and the one way in which any text becomes a name or a label's value. */
public final class Labels {
    public static final String PREFIX = "bellows.dev/";
    public static final String GRAPH = PREFIX + "graph";
    public static final String UID = PREFIX + "uid";
    public static final String VERTEX = PREFIX + "vertex";

    /** Only batch pods have a role. */
    public static final String ROLE = PREFIX + "role";

    private static final int LONGEST = 63;
    private static final int HASH_BYTES = 5;

    private Labels() {}

    /** The text itself if it fits in a label, else its start and a hash of the whole. */
    public static String value(String text) {
        return text.length() <= LONGEST ? text : name(text, text);
    }

    /** A DNS label that starts with as much of {@code readable} as fits, and is unique to {@code identity}. */
    public static String name(String readable, String identity) {
        String hash = hash(identity.getBytes(StandardCharsets.UTF_8));
        String start = readable.substring(0, Math.min(readable.length(), LONGEST - hash.length() - 1));
        return start.replace('.', '-') + "-" + hash;
    }

    public static String hash(byte[] bytes) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes), 0, HASH_BYTES);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java platform has SHA-256", e);
        }
    }
}
