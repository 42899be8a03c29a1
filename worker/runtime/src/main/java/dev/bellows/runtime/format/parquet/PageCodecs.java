package dev.bellows.runtime.format.parquet;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.bellows.runtime.files.Compression;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4Factory;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/** Packs and unpacks pages. The library's own factory goes through Hadoop's codecs, which are not here. */
final class PageCodecs implements CompressionCodecFactory {
    /** Neither Snappy nor LZ4 can pack more tightly. */
    private static final int BEST_RATIO = 256;

    @Override
    public BytesInputCompressor getCompressor(CompressionCodecName name) {
        return new Codec(name);
    }

    @Override
    public BytesInputDecompressor getDecompressor(CompressionCodecName name) {
        return new Codec(name);
    }

    @Override
    public void release() {}

    private record Codec(CompressionCodecName name) implements BytesInputCompressor, BytesInputDecompressor {
        @Override
        public BytesInput compress(BytesInput page) throws IOException {
            return switch (name) {
                case SNAPPY -> BytesInput.from(Snappy.compress(bytesOf(page)));
                case ZSTD -> BytesInput.from(Zstd.compress(bytesOf(page)));
                case GZIP -> {
                    var packed = new ByteArrayOutputStream();
                    try (OutputStream out = new GZIPOutputStream(packed)) {
                        page.writeAllTo(out);
                    }
                    yield BytesInput.from(packed);
                }
                case UNCOMPRESSED, LZ4_RAW, LZ4, LZO, BROTLI -> throw unsupported();
            };
        }

        @Override
        public BytesInput decompress(BytesInput page, int size) throws IOException {
            return BytesInput.from(unpack(bytesOf(page), size));
        }

        @Override
        public void decompress(ByteBuffer page, int packedSize, ByteBuffer target, int size) throws IOException {
            byte[] packed = new byte[packedSize];
            page.get(packed);
            target.put(unpack(packed, size));
        }

        private byte[] unpack(byte[] packed, int size) throws IOException {
            if (packed.length == 0 && size == 0) {
                return packed;
            }
            return switch (name) {
                case UNCOMPRESSED -> packed;
                case SNAPPY -> {
                    requirePossible(Snappy.uncompressedLength(packed), packed);
                    yield Snappy.uncompress(packed);
                }
                case ZSTD ->
                    take(
                            new ZstdInputStreamNoFinalizer(
                                    new ByteArrayInputStream(packed), RecyclingBufferPool.INSTANCE),
                            size);
                case LZ4_RAW -> {
                    requirePossible(size, packed);
                    yield LZ4Factory.safeInstance().safeDecompressor().decompress(packed, size);
                }
                case GZIP -> take(Compression.GZIP.unpack(new ByteArrayInputStream(packed)), size);
                case LZ4, LZO, BROTLI -> throw unsupported();
            };
        }

        /** Takes memory for what the page holds, and not for what its header claims. */
        private static byte[] take(InputStream unpacked, int size) throws IOException {
            try (unpacked) {
                byte[] page = unpacked.readNBytes(size);
                // The codec's own checksum comes last, and is verified only by reading to the end.
                if (page.length != size || unpacked.read() >= 0) {
                    throw new IOException("a page does not unpack to its stated %d bytes".formatted(size));
                }
                return page;
            }
        }

        private static void requirePossible(int size, byte[] packed) throws IOException {
            if (size < 0 || size > (long) BEST_RATIO * packed.length) {
                throw new IOException("a page of %d bytes cannot unpack to %d".formatted(packed.length, size));
            }
        }

        private IllegalArgumentException unsupported() {
            return new IllegalArgumentException("its pages are packed with " + name + ": use Snappy, gzip or zstd");
        }

        private static byte[] bytesOf(BytesInput page) throws IOException {
            return page.toInputStream().readNBytes((int) page.size());
        }

        @Override
        public CompressionCodecName getCodecName() {
            return name;
        }

        @Override
        public void release() {}
    }
}
