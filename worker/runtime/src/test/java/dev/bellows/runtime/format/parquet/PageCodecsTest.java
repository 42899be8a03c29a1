package dev.bellows.runtime.format.parquet;

import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.util.HexFormat;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PageCodecsTest {
    @ParameterizedTest
    @EnumSource(names = {"SNAPPY", "ZSTD", "LZ4_RAW", "GZIP"})
    void takesNoMemoryForWhatAPageOnlyClaimsToHold(CompressionCodecName codec) {
        // Snappy states the length itself, as a varint.
        BytesInput page = BytesInput.from(HexFormat.of().parseHex("ffffffff070000"));

        assertThatIOException()
                .isThrownBy(() -> new PageCodecs().getDecompressor(codec).decompress(page, Integer.MAX_VALUE));
    }

    /** It is the only checksum in a file whose pages have none. */
    @Test
    void verifiesGzipsOwnChecksum() throws IOException {
        var codecs = new PageCodecs();
        byte[] page = codecs.getCompressor(CompressionCodecName.GZIP)
                .compress(BytesInput.from(new byte[100]))
                .toInputStream()
                .readAllBytes();
        page[page.length - 8] ^= 1;

        assertThatIOException()
                .isThrownBy(
                        () -> codecs.getDecompressor(CompressionCodecName.GZIP).decompress(BytesInput.from(page), 100))
                .withMessageContaining("CRC");
    }
}
