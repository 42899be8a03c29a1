package example.encrypted;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.CipherInputStream;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * A file is a version byte, a random nonce and AES in counter mode, which can be read from any offset. That hides the
 * data. It does not prove that nobody changed it.
 */
final class EncryptedFiles {
    private static final int VERSION = 1;
    private static final int NONCE_BYTES = 8;
    private static final int AES_BLOCK_BYTES = 16;

    private final SecretKeySpec key;
    private final SecureRandom random = new SecureRandom();

    EncryptedFiles(byte[] key) {
        this.key = new SecretKeySpec(key, "AES");
    }

    void write(InputStream plain, Path file) throws IOException {
        byte[] nonce = new byte[NONCE_BYTES];
        random.nextBytes(nonce);
        try (var disk = new FileOutputStream(file.toFile());
                var out = new BufferedOutputStream(disk)) {
            out.write(VERSION);
            out.write(nonce);
            new CipherInputStream(plain, cipher(nonce, 0)).transferTo(out);
            out.flush();
            disk.getFD().sync();
        }
    }

    InputStream read(Path file, long offset) throws IOException {
        InputStream disk = Files.newInputStream(file);
        try {
            if (disk.read() != VERSION) {
                throw new IOException(file + " is not in format version " + VERSION);
            }
            byte[] nonce = disk.readNBytes(NONCE_BYTES);
            disk.skipNBytes(offset - offset % AES_BLOCK_BYTES);
            var plain = new CipherInputStream(new BufferedInputStream(disk), cipher(nonce, offset / AES_BLOCK_BYTES));
            plain.skipNBytes(offset % AES_BLOCK_BYTES);
            return plain;
        } catch (IOException e) {
            disk.close();
            throw e;
        }
    }

    /** In counter mode, the same operation encrypts and decrypts. */
    private Cipher cipher(byte[] nonce, long firstBlock) throws IOException {
        byte[] counter = ByteBuffer.allocate(AES_BLOCK_BYTES)
                .put(nonce)
                .putLong(firstBlock)
                .array();
        try {
            Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(counter));
            return cipher;
        } catch (GeneralSecurityException e) {
            throw new IOException("this JVM cannot do AES", e);
        }
    }
}
