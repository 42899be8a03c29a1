package dev.bellows.runtime.format.text;

import dev.bellows.runtime.files.Compression;
import dev.bellows.runtime.files.FileStore;
import dev.bellows.runtime.files.StoredFile;
import dev.bellows.runtime.files.UnusableFileException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;

/**
 * A file seen as plain UTF-8, however it is packed and encoded. Offsets count bytes of that view. The content decides
 * and not the name, because downloads often unpack a file and keep its extension.
 */
final class TextFile {
    private static final int SIGNATURE_BYTES = 10;

    /** The control characters that a gzip header has. A zstd header is not valid UTF-8. */
    private static final String GZIP_HEADER_CONTROLS = "\037\010\000";

    private static final List<Refused> REFUSED = List.of(
            new Refused("504b0304", "a zip archive or a spreadsheet: unpack it, or save it as CSV"),
            new Refused("d0cf11e0", "an Office document: save it as CSV"),
            new Refused("425a68..314159265359", "packed with bzip2: use gzip or zstd"),
            new Refused("fd377a585a00", "packed with xz: use gzip or zstd"),
            new Refused("04224d18", "packed with lz4: use gzip or zstd"),
            new Refused("5041523115", "a Parquet file: set format: Parquet"));

    private final FileStore store;
    private final StoredFile file;
    private final Compression compression;
    private final Charset charset;
    private final int markBytes;

    private record Refused(String signature, String description) {}

    private TextFile(FileStore store, StoredFile file, Compression compression, String signature) {
        this.store = store;
        this.file = file;
        this.compression = compression;
        this.charset = charset(signature);
        this.markBytes = markBytes(signature, charset);
    }

    static TextFile inspect(FileStore store, StoredFile file) throws IOException {
        String signature = signature(store, file, Compression.NONE);
        Compression compression = compression(signature);
        if (compression != Compression.NONE) {
            signature = signature(store, file, compression);
        }
        for (Refused refused : REFUSED) {
            if (signature.matches(refused.signature() + ".*")) {
                throw new UnusableFileException(file.path() + " is " + refused.description());
            }
        }
        if (compression == Compression.NONE
                && Compression.ofPath(file.path()) != Compression.NONE
                && !isText(signature)) {
            throw new UnusableFileException(
                    file.path() + " is damaged: it starts neither as gzip or zstd, nor as text");
        }
        return new TextFile(store, file, compression, signature);
    }

    /** Tells a file that was unpacked and kept its name from one whose first bytes are damaged. */
    private static boolean isText(String signature) {
        ByteBuffer start = ByteBuffer.wrap(HexFormat.of().parseHex(signature));
        boolean isWholeFile = start.remaining() < SIGNATURE_BYTES;
        CharBuffer text = CharBuffer.allocate(SIGNATURE_BYTES);
        return !charset(signature).newDecoder().decode(start, text, isWholeFile).isError()
                && text.flip().chars().noneMatch(next -> GZIP_HEADER_CONTROLS.indexOf(next) >= 0);
    }

    private static String signature(FileStore store, StoredFile file, Compression compression) throws IOException {
        try (InputStream packed = store.open(file, 0);
                InputStream in = compression.unpack(packed)) {
            return HexFormat.of().formatHex(in.readNBytes(SIGNATURE_BYTES));
        }
    }

    private static Compression compression(String signature) {
        if (signature.startsWith("1f8b")) {
            return Compression.GZIP;
        }
        // Parallel compressors put a skippable frame first.
        return signature.matches("(28b52ffd|5.2a4d18).*") ? Compression.ZSTD : Compression.NONE;
    }

    /** Without a byte-order mark, the zero halves of two ASCII characters give UTF-16 away. */
    private static Charset charset(String signature) {
        if (signature.startsWith("fffe0000")) {
            return Charset.forName("UTF-32LE");
        }
        if (signature.startsWith("0000feff")) {
            return Charset.forName("UTF-32BE");
        }
        if (signature.matches("(fffe|((?!00)..00){2}).*")) {
            return StandardCharsets.UTF_16LE;
        }
        return signature.matches("(feff|(00(?!00)..){2}).*") ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_8;
    }

    private static int markBytes(String signature, Charset charset) {
        byte[] mark = "\uFEFF".getBytes(charset);
        return signature.startsWith(HexFormat.of().formatHex(mark)) ? mark.length : 0;
    }

    String path() {
        return file.path();
    }

    /** Whether a reader can start in the middle. */
    boolean isSplittable() {
        return compression == Compression.NONE && charset.equals(StandardCharsets.UTF_8);
    }

    /** The offset of the first character. */
    long start() {
        return isSplittable() ? markBytes : 0;
    }

    ByteWindow open(long offset) throws IOException {
        if (isSplittable()) {
            return new ByteWindow(store.open(file, offset), offset);
        }
        InputStream packed = store.open(file, 0);
        try {
            InputStream unpacked = compression.unpack(packed);
            unpacked.skipNBytes(markBytes);
            InputStream text = charset.equals(StandardCharsets.UTF_8) ? unpacked : new Utf8Stream(unpacked, charset);
            text.skipNBytes(offset);
            return new ByteWindow(text, offset);
        } catch (IOException e) {
            packed.close();
            throw e;
        }
    }
}
