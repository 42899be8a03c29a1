package dev.bellows.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bellows.api.step.RecordStep;
import dev.bellows.cli.Cli;
import dev.bellows.model.plugin.PluginFolder;
import java.io.File;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds the example against the API alone, and runs it from a plugin folder. */
class JavaStepExampleTest {
    private static final Path EXAMPLE = Cli.ROOT.resolve("examples/java-step");

    @TempDir
    Path folder;

    @Test
    void printsEachSensorsChanges() throws Exception {
        String classPath = locationOf(RecordStep.class) + File.pathSeparator + locationOf(Nullable.class);
        String source =
                EXAMPLE.resolve("src/main/java/example/changes/Changes.java").toString();
        String classes = folder.resolve("plugins/changes").toString();
        assertThat(ToolProvider.findFirst("javac")
                        .orElseThrow()
                        .run(System.out, System.err, "-proc:none", "-cp", classPath, "-d", classes, source))
                .isZero();

        Cli.Result result = Cli.in(folder)
                .with(PluginFolder.VARIABLE, folder.resolve("plugins").toString())
                .call("run", EXAMPLE.resolve("graph.yaml").toString());

        assertThat(result.out().lines())
                .as(result.err())
                .containsExactly(
                        "{\"degrees\":16,\"minute\":10,\"sensor\":\"cellar\",\"was\":15}",
                        "{\"degrees\":17,\"minute\":20,\"sensor\":\"cellar\",\"was\":16}",
                        "{\"degrees\":17,\"minute\":10,\"sensor\":\"kitchen\",\"was\":15}",
                        "{\"degrees\":19,\"minute\":20,\"sensor\":\"kitchen\",\"was\":17}");
    }

    private static Path locationOf(Class<?> type) throws Exception {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }
}
