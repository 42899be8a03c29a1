package dev.bellows.scaler.stream;

/**
 * What one rule wants.
 *
 * @param size the size to run at
 * @param recommended the size that the load alone calls for
 */
record Proposal(int size, int recommended, Reason reason, String message) {

    static Proposal hold(int size, Reason reason, String message) {
        return new Proposal(size, size, reason, message);
    }
}
