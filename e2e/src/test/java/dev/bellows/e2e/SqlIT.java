package dev.bellows.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bellows.e2e.harness.DataVolume;
import dev.bellows.e2e.harness.SharedInstallation;
import dev.bellows.e2e.harness.Workspace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedInstallation.class)
class SqlIT {
    private final Workspace graphs = SharedInstallation.graphs();

    /** The hash table holds 640 MB of text. With no retries, one kill for memory would fail the graph. */
    @Test
    void aQueryLargerThanItsPodSpills() {
        DataVolume data = DataVolume.in(graphs);
        data.remove("distinct");
        graphs.apply(Graphs.graph("distinct", """
                retries: 0
                podTemplate: %s
                vertices:
                  - name: count
                    parallelism: 1
                    resources: {limits: {memory: 512Mi}}
                    steps:
                      - generate: {count: 1000000, fields: {id: i}}
                      - sql: SELECT count(DISTINCT repeat(md5(id::VARCHAR), 20)) AS texts FROM input
                      - write: {path: distinct, format: JsonLines}
                """.formatted(DataVolume.POD_TEMPLATE)));

        graphs.awaitComplete("distinct");

        assertThat(data.records("distinct")).singleElement().hasToString("{\"texts\":1000000}");
    }
}
