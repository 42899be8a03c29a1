package dev.bellows.runtime.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bellows.model.graph.Format;
import dev.bellows.model.graph.Operation;
import dev.bellows.model.graph.Operation.WriteFiles.IfExists;
import dev.bellows.runtime.files.OutputFolder.StagedFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputFolderTest {
    private static final List<StagedFile> WINNERS = List.of(new StagedFile("a", "k=1/one"), new StagedFile("b", "two"));

    private @TempDir Path base;

    @Test
    void showsOnlyTheWinnersFilesHoweverOftenItIsPublished() throws IOException {
        OutputFolder folder = staged(IfExists.FAIL);
        folder.stage(new StagedFile("loser", "three")).close();

        for (int round = 0; round < 2; round++) {
            folder.checkUsable(WINNERS);
            folder.publish(WINNERS);
            assertThat(contents()).containsExactly("_SUCCESS", "k=1", "k=1/one", "two");
        }
    }

    @Test
    void refusesAFolderWithFilesUnlessToldWhatToDo() throws IOException {
        old("old");

        assertThatThrownBy(() -> staged(IfExists.FAIL).checkUsable(WINNERS))
                .hasMessageContaining("out already holds files");
        staged(IfExists.APPEND).publish(WINNERS);
        assertThat(contents()).containsExactly("_SUCCESS", "k=1", "k=1/one", "old", "two");
    }

    @Test
    void replacesOldFilesAndTheirFolders() throws IOException {
        old("k=0/old");

        staged(IfExists.REPLACE).publish(WINNERS);

        assertThat(contents()).containsExactly("_SUCCESS", "k=1", "k=1/one", "two");
    }

    @Test
    void keepsOldFilesWhenANewOneIsMissing() throws IOException {
        old("old");
        OutputFolder folder = staged(IfExists.REPLACE);

        assertThatThrownBy(() -> folder.publish(List.of(WINNERS.get(1), new StagedFile("c", "lost"))))
                .hasMessageContaining("is gone");
        assertThat(contents()).contains("old").doesNotContain("_SUCCESS");
    }

    @Test
    void replacesALinkButNotWhatItLeadsTo() throws IOException {
        Path precious = Files.writeString(
                Files.createDirectory(base.resolve("elsewhere")).resolve("keep"), "x");
        Files.createSymbolicLink(Files.createDirectory(base.resolve("out")).resolve("link"), precious.getParent());

        staged(IfExists.REPLACE).publish(WINNERS);

        assertThat(precious).exists();
        assertThat(contents()).doesNotContain("link");
    }

    @Test
    void refusesToReplaceTheWorkingDirectory() {
        assertThatThrownBy(() -> folder(".", IfExists.REPLACE).checkUsable(List.of()))
                .hasMessageContaining("would empty the working directory");
    }

    @Test
    void leavesNoTraceOfAnOutputThatWasNeverPublished() throws IOException {
        staged(IfExists.FAIL).clean();

        assertThat(base).isEmptyDirectory();
    }

    private OutputFolder folder(String path, IfExists ifExists) throws IOException {
        var write = new Operation.WriteFiles(path, Format.TEXT, List.of(), ifExists);
        return new OutputFolder(write, "run", new FileStores(base, Map.of()));
    }

    private OutputFolder staged(IfExists ifExists) throws IOException {
        OutputFolder folder = folder("out", ifExists);
        for (StagedFile file : WINNERS) {
            folder.stage(file).close();
        }
        return folder;
    }

    private void old(String name) throws IOException {
        Path file = base.resolve("out").resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, "old");
    }

    private List<String> contents() throws IOException {
        Path out = base.resolve("out");
        try (Stream<Path> paths = Files.walk(out)) {
            return paths.skip(1)
                    .map(path -> out.relativize(path).toString())
                    .sorted()
                    .toList();
        }
    }
}
