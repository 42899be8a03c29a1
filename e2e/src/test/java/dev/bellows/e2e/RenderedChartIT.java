package dev.bellows.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bellows.e2e.harness.Command;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Needs Helm, but no cluster. */
class RenderedChartIT {

    @Test
    void aNamespacedOperatorMayReadItsKafkaSecretAndNoOtherOfItsOwnNamespace() {
        assertThat(ownRole("namespaces={team},kafka.secretName=login"))
                .containsOnlyOnce("[secrets]")
                .containsIgnoringWhitespaces("resources: [secrets] resourceNames: [\"login\"] verbs: [get]");
        assertThat(ownRole("namespaces={team}")).doesNotContain("secrets");
    }

    private static String ownRole(String values) {
        String chart =
                Path.of(System.getProperty("bellows.root"), "helm/bellows").toString();
        String all = "operator.image=operator,worker.image=worker," + values;
        String rendered = Command.run(List.of("helm", "template", "bellows", chart, "--set", all), "")
                .succeeded();
        return Stream.of(rendered.split("(?m)^---$"))
                .filter(object -> object.contains("[leases]"))
                .findFirst()
                .orElseThrow();
    }
}
