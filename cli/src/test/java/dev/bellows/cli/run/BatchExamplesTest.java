package dev.bellows.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.bellows.cli.Cli;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BatchExamplesTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    @TempDir
    Path folder;

    @Test
    void wordcountCountsTheManualExactlyAndSaysWhyItShrank() throws IOException {
        Map<String, Long> expected = new HashMap<>();
        Cli cli = Cli.in(folder);
        try (DirectoryStream<Path> pages = Files.newDirectoryStream(Cli.ROOT.resolve("docs"), "*.md")) {
            for (Path page : pages) {
                String text = Files.readString(page);
                cli.write("docs/" + page.getFileName(), text);
                String lower = Pattern.compile("[A-Z]")
                        .matcher(text)
                        .replaceAll(letter -> letter.group().toLowerCase(Locale.ROOT));
                Pattern.compile("[^ \r\n]+")
                        .matcher(lower)
                        .results()
                        .forEach(word -> expected.merge(word.group(), 1L, Long::sum));
            }
        }

        Cli.Result result = cli.call("run", example("wordcount.yaml"));

        assertThat(result.exit()).as(result.err()).isZero();
        assertThat(result.err()).contains("count: 100 → 1  ShuffleReduced: ");
        Map<String, Long> counted = new HashMap<>();
        for (String line : cli.published("out/wordcount")) {
            JsonNode record = JSON.readTree(line);
            assertThat(counted.put(
                            record.get("word").asText(), record.get("total").asLong()))
                    .isNull();
        }
        assertThat(counted).hasSizeGreaterThan(100).isEqualTo(expected);
    }

    @Test
    void revenuePrintsTheTotalOfEachRegion() {
        List<String> regions = List.of("north", "east", "south", "west");
        List<String> expected = IntStream.range(0, 4)
                .mapToObj(region -> "{\"region\":\"%s\",\"cents\":%d,\"orders\":25000}"
                        .formatted(
                                regions.get(region),
                                IntStream.range(0, 100_000)
                                        .filter(i -> i % 4 == region)
                                        .map(i -> 100 + i % 900)
                                        .sum()))
                .toList();

        Cli.Result result = Cli.in(folder).call("run", example("revenue.yaml"));

        assertThat(result.out().lines()).as(result.err()).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void everyExampleIsValidWithoutWarnings() throws IOException {
        try (Stream<Path> files = Files.walk(Cli.ROOT.resolve("examples"))) {
            Stream<String> manifests = files.map(Path::toString).filter(file -> file.endsWith(".yaml"));

            Cli.Result result = Cli.in(folder)
                    .call(Stream.concat(Stream.of("validate"), manifests).toArray(String[]::new));

            assertThat(result.err()).isEmpty();
            assertThat(result.exit()).isZero();
        }
    }

    private static String example(String name) {
        return Cli.ROOT.resolve("examples").resolve(name).toString();
    }
}
