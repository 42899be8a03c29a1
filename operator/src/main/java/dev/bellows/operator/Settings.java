package dev.bellows.operator;

import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.bellows.controller.kube.Installation;
import dev.bellows.model.plugin.PluginException;
import dev.bellows.model.plugin.ShuffleCatalog;
import java.io.IOException;
import java.nio.file.Path;

/** The file that the chart renders from its values. */
final class Settings {
    private Settings() {}

    /**
     * Reads the file, and makes sure that the default shuffle service loads. Every graph that names no service would
     * fail without it, which is better found by whoever installs the operator.
     *
     * @throws IllegalArgumentException with the cause
     */
    static Installation read(Path file, ShuffleCatalog shuffles) {
        Installation installation;
        try {
            installation = new YAMLMapper().readValue(file.toFile(), Installation.class);
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot read the settings in " + file + ": " + e.getMessage(), e);
        }
        try {
            shuffles.resolve(installation.shuffle());
        } catch (PluginException e) {
            throw new IllegalArgumentException("the default shuffle service cannot be used: " + e.getMessage(), e);
        }
        return installation;
    }
}
