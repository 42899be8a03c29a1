package example.encrypted;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bellows.api.shuffle.BlockWriter;
import dev.bellows.api.shuffle.BufferPool;
import dev.bellows.api.shuffle.ShuffleContext;
import dev.bellows.api.shuffle.ShuffleService;
import dev.bellows.api.shuffle.ShuffleStore;
import dev.bellows.testkit.Blocks;
import dev.bellows.testkit.StoreConformance;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EncryptedShuffleTest extends StoreConformance {
    @Override
    protected ShuffleService service() {
        return new EncryptedShuffle();
    }

    @Override
    protected Map<String, String> options(Path folder) {
        return Map.of("path", folder.toString());
    }

    @Override
    protected Map<String, String> environment() {
        return Map.of("SHUFFLE_KEY", "0f".repeat(32));
    }

    @Test
    void theVolumeHoldsNoPlainText(@TempDir Path folder) throws IOException {
        var context = new ShuffleContext("run", options(folder), environment(), folder, new BufferPool(0));
        try (ShuffleStore store = service().openStore(context);
                BlockWriter writer = store.create("file", 1)) {
            Blocks.write(writer, 0, Blocks.of("a customer's name"));
            writer.finish();
        }
        assertThat(Files.readString(folder.resolve("run/file"), StandardCharsets.ISO_8859_1))
                .doesNotContain("customer");
    }
}
