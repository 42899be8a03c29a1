package dev.bellows.model.plugin;

import dev.bellows.model.plugin.ShuffleDescriptor.Mount;
import dev.bellows.model.plugin.ShuffleDescriptor.Option;
import dev.bellows.model.plugin.ShuffleDescriptor.Port;
import dev.bellows.model.plugin.ShuffleDescriptor.SecretVariable;
import java.util.List;

/** The descriptors of the services in every worker. */
public final class BuiltInShuffles {
    private static final String VOLUME_PATH = "/var/bellows/shuffle";

    public static final ShuffleDescriptor VOLUME = new ShuffleDescriptor(
            "volume",
            List.of(
                    new Option("path", false, VOLUME_PATH),
                    optional("claimName"),
                    optional("storageClass"),
                    new Option("size", false, "10Gi"),
                    new Option("accessMode", false, "ReadWriteOnce")),
            List.of(),
            List.of(new Mount("shuffle", VOLUME_PATH, "claimName")),
            List.of());

    public static final ShuffleDescriptor S3 = new ShuffleDescriptor(
            "s3",
            List.of(
                    new Option("bucket", true, null),
                    new Option("prefix", false, "bellows"),
                    optional("endpoint"),
                    optional("region"),
                    optional("secretName")),
            List.of(),
            List.of(),
            List.of(
                    fromSecret("AWS_ACCESS_KEY_ID", false),
                    fromSecret("AWS_SECRET_ACCESS_KEY", false),
                    fromSecret("AWS_SESSION_TOKEN", true),
                    fromSecret("AWS_ENDPOINT_URL", true),
                    fromSecret("AWS_REGION", true)));

    /** Carries every pipelined edge, whichever service holds the blocking ones. */
    public static final ShuffleDescriptor DIRECT =
            new ShuffleDescriptor("direct", List.of(), List.of(new Port("shuffle-direct", 7337)), List.of(), List.of());

    static final List<ShuffleDescriptor> ALL = List.of(VOLUME, S3, DIRECT);

    private BuiltInShuffles() {}

    private static Option optional(String name) {
        return new Option(name, false, null);
    }

    private static SecretVariable fromSecret(String name, boolean optional) {
        return new SecretVariable(name, "secretName", name, optional);
    }
}
