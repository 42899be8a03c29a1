package example.encrypted;

import java.nio.charset.StandardCharsets;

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
        assertThat(Files.readString(folder.resolve("run/file"), StandardCharsets.ISO_8859_1)).doesNotContain("customer");
    }
}
