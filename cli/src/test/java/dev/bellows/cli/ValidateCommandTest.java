package dev.bellows.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ValidateCommandTest {
    private static final String VALID = "vertices: [{name: a, image: busybox}]";

    @TempDir
    Path folder;

    @Test
    void checksEveryFileAndExitsWithTwoIfAnyIsBad() throws IOException {
        Cli cli = Cli.in(folder);
        Files.move(folder.resolve(cli.manifest(VALID)), folder.resolve("good.yaml"));
        String bad = cli.manifest("slot: 1\nvertices: [{name: a, steps: [{filter: r.x}]}]");

        Cli.Result result = cli.call("validate", "missing.yaml", bad, "good.yaml");

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.out()).isEqualTo("good.yaml: test is valid\n");
        assertThat(result.err())
                .hasLineCount(3)
                .contains(
                        "missing.yaml: no such file",
                        "graph.yaml: spec.slot: unknown field; did you mean slots?",
                        "graph.yaml: spec.vertices[0].steps[0]: nothing feeds this step");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void readsAManifestWithAByteOrderMark(Charset charset) throws IOException {
        Cli cli = Cli.in(folder);
        Path file = folder.resolve(cli.manifest(VALID));
        Files.writeString(file, "\uFEFF" + Files.readString(file), charset);

        assertThat(cli.call("validate", "graph.yaml").exit()).isZero();
    }

    @Test
    void aBadCallExitsWithTwo() {
        assertThat(Cli.in(folder).call().exit()).isEqualTo(2);
        assertThat(Cli.in(folder).call("valdate").err()).contains("Did you mean", "validate");
    }
}
