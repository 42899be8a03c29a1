package dev.bellows.stream;

/** The vertex cannot run on Kafka as it is, and trying again will not change that. */
final class Unfit extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unfit(String message) {
        super(message);
    }
}
