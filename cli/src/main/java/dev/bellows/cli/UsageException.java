package dev.bellows.cli;

/** A bad manifest or call. The message is printed as it stands, and the command exits with 2. */
public final class UsageException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UsageException(String message) {
        super(message);
    }
}
