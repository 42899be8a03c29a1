package dev.bellows.shuffle.volume;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.bellows.api.shuffle.BufferPool;
import dev.bellows.api.shuffle.ShuffleContext;
import dev.bellows.api.shuffle.ShuffleStore;
import dev.bellows.testkit.Blocks;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VolumeFileTest {
    @TempDir
    Path volume;

    private ShuffleStore store;
    private byte[] sample;

    @BeforeEach
    void open() throws IOException {
        store = new VolumeShuffle()
                .openStore(new ShuffleContext(
                        "graph/run", Map.of("path", volume.toString()), Map.of(), volume, new BufferPool(0)));
        try (InputStream in = getClass().getResourceAsStream("/shuffle-file-v1.bin")) {
            sample = in.readAllBytes();
        }
    }

    private List<byte[]> read(byte[] file, int start, int end) throws IOException {
        Files.write(Files.createDirectories(volume.resolve("graph/run")).resolve("f"), file);
        return Blocks.drain(store.read("f", start, end));
    }

    @Test
    void readsTheFirstFormat() throws IOException {
        assertThat(read(sample, 0, 3)).containsExactly(Blocks.of("zero"), Blocks.of("two"), Blocks.of("again"));
        assertThat(read(sample, 1, 2)).isEmpty();
    }

    @Test
    void refusesANewerFormat() {
        sample[7] = 2;
        assertThatIOException().isThrownBy(() -> read(sample, 0, 3)).withMessageContaining("format version 2");
    }

    @Test
    void refusesPartitionsThatTheFileLacks() {
        assertThatIOException().isThrownBy(() -> read(sample, 0, 4)).withMessageContaining("has 3 partitions");
    }

    @Test
    void noticesAFileCutAtAnyByte() {
        for (int length = 0; length < sample.length; length++) {
            byte[] cut = Arrays.copyOf(sample, length);
            assertThatIOException().isThrownBy(() -> read(cut, 0, 3)).withMessageContaining("damaged");
        }
    }

    @Test
    void noticesAChangedByteInABlock() {
        sample[sample.length - 1] ^= 1;
        assertThatIOException().isThrownBy(() -> read(sample, 0, 3)).withMessageContaining("checksum");
    }

    @Test
    void deletingTheLastRunLeavesTheVolumeEmpty() throws IOException {
        store.putIfAbsent("commits/a/0", Blocks.of("x"));
        store.deleteRun();
        assertThat(volume).isEmptyDirectory();
    }
}
