package example.encrypted;

import dev.bellows.api.shuffle.ShuffleContext;
import dev.bellows.api.shuffle.ShuffleService;
import dev.bellows.api.shuffle.ShuffleStore;
import java.nio.file.Path;
import java.util.HexFormat;

/** Keeps a run on a volume, unreadable without a key that comes from a Secret. */
public final class EncryptedShuffle implements ShuffleService {
    @Override
    public String name() {
        return "encrypted";
    }

    @Override
    public ShuffleStore openStore(ShuffleContext context) {
        String key = context.environment().getOrDefault("SHUFFLE_KEY", "").strip();
        if (!key.matches("\\p{XDigit}{64}")) {
            throw new IllegalArgumentException("SHUFFLE_KEY must be 64 hexadecimal digits: try 'openssl rand -hex 32'");
        }
        Path root = Path.of(context.requiredOption("path")).resolve(context.run());
        return new EncryptedStore(
                context, root, new EncryptedFiles(HexFormat.of().parseHex(key)));
    }
}
