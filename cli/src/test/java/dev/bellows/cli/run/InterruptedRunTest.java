package dev.bellows.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bellows.cli.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stops a real process while one of its tasks is writing. */
@Timeout(180)
class InterruptedRunTest {
    private static final String SPEC = """
            vertices:
              - name: make
                parallelism: 2
                steps: [{generate: {count: %s, fields: {k: i}}}, {filter: r.k < 200000}, {write: {path: out}}]
            """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void leavesNothingThatLooksCompleteAndTheNextRunWorks(boolean killed) throws Exception {
        Path scratch = Files.createDirectory(folder.resolve("tmp"));
        Cli cli = Cli.in(folder).with("TMPDIR", scratch.toString());
        Process process = cli.startRun(cli.manifest(SPEC.formatted("1e15")));
        try {
            while (process.isAlive() && filesIn(folder.resolve("out")).isEmpty()) {
                process.waitFor(50, TimeUnit.MILLISECONDS);
            }
            assertThat(process.isAlive())
                    .as(Files.readString(folder.resolve("log")))
                    .isTrue();
            if (killed) {
                process.destroyForcibly();
            } else {
                process.destroy();
            }
            assertThat(process.waitFor()).isNotZero();
        } finally {
            process.destroyForcibly();
        }

        // Readers pass over names that start with an underscore or a dot.
        assertThat(filesIn(folder.resolve("out"))).allMatch(file -> killed && file.matches("[_.].*/.*"));

        List<String> left = filesIn(folder.resolve("out"));
        Cli.Result unrelated = cli.call("run", cli.manifest(SPEC.formatted("3").replace("path: out", "path: other")));
        assertThat(unrelated.exit()).as(unrelated.err()).isZero();
        assertThat(filesIn(folder.resolve("out"))).isEqualTo(left);
        Cli.Result next = cli.call("run", cli.manifest(SPEC.formatted("3")));
        assertThat(next.exit()).as(next.err()).isZero();
        assertThat(cli.published("out")).containsExactlyInAnyOrder("{\"k\":0}", "{\"k\":1}", "{\"k\":2}");
        assertThat(folder.resolve("out/_bellows")).doesNotExist();
        assertThat(scratch).isEmptyDirectory();
    }

    private static List<String> filesIn(Path output) throws IOException {
        if (!Files.exists(output)) {
            return List.of();
        }
        try (Stream<Path> paths = Files.walk(output)) {
            return paths.filter(Files::isRegularFile)
                    .map(file -> output.relativize(file).toString())
                    .toList();
        }
    }
}
