package dev.bellows.api.shuffle;

import java.util.zip.CRC32C;

/**
 * The layout of a shuffle file, big-endian:
 *
 * <pre>
 * int magic, int version, int partitions
 * long offset of each partition, then of the file's end
 * for each block, by partition: int length, int CRC-32C, bytes
 * </pre>
 */
final class IndexedFile {
    static final int MAGIC = 0x424c5753;
    static final int VERSION = 1;
    static final int HEADER_BYTES = 3 * Integer.BYTES;
    static final int BLOCK_HEADER_BYTES = 2 * Integer.BYTES;

    private IndexedFile() {}

    /** The length of the header and the index, up to the offset at which {@code partition} starts. */
    static int bytesThroughOffsetOf(int partition) {
        return HEADER_BYTES + Long.BYTES * (partition + 1);
    }

    static int checksum(byte[] bytes, int offset, int length) {
        var crc = new CRC32C();
        crc.update(bytes, offset, length);
        return (int) crc.getValue();
    }
}
