package dev.bellows.runtime.files;

import java.io.IOException;

/** A fault in a user's path or file that another attempt would meet too. */
public class UnusableFileException extends IOException {
    private static final long serialVersionUID = 1L;

    public UnusableFileException(String message) {
        super(message);
    }

    public UnusableFileException(String message, Throwable cause) {
        super(message, cause);
    }
}
