package dev.bellows.crd.manifest;

/** The text cannot be read as a manifest. */
public final class ManifestException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ManifestException(String message) {
        super(message);
    }
}
