package dev.bellows.controller.kube;

import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Keeps the in-memory API server from logging every request. */
final class QuietApiServer implements BeforeAllCallback {
    // A logger that nothing refers to is collected, and its level with it.
    private static final Logger SERVER = Logger.getLogger("io.fabric8.mockwebserver");

    @Override
    public void beforeAll(ExtensionContext context) {
        SERVER.setLevel(Level.WARNING);
    }
}
