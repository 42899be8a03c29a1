package dev.bellows.api.shuffle;

import java.nio.file.Path;
import java.util.Map;

/**
 * What a worker gives a service.
 *
 * @param run names this run's data apart from any other's; a {@linkplain StoreNames store name}
 * @param options the graph's options for the service, with the descriptor's defaults filled in
 * @param environment the pod's variables, which may hold secrets
 * @param scratch an existing local folder that is lost with the pod
 * @param buffers shared by every service in the worker
 */
public record ShuffleContext(
        String run, Map<String, String> options, Map<String, String> environment, Path scratch, BufferPool buffers) {
    public ShuffleContext {
        StoreNames.check(run);
        options = Map.copyOf(options);
        environment = Map.copyOf(environment);
    }

    public String requiredOption(String name) {
        String value = options.get(name);
        if (value == null || value.isBlank()) {
            throw new IllegalArgumentException("the shuffle option '" + name + "' is required");
        }
        return value;
    }

    /** Leaves out the environment. */
    @Override
    public String toString() {
        return "ShuffleContext[run=" + run + "]";
    }
}
