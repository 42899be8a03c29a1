package dev.bellows.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bellows.cli.Cli;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrunedEdgeTest {
    private Cli cli;

    @BeforeEach
    void writeInput(@TempDir Path folder) {
        cli = Cli.in(folder);
        cli.write("in.csv", "id,status,note\n1,paid,unneeded\n2,open,unneeded\n");
    }

    private Cli.Result idsWhere(String condition) {
        return cli.call("run", cli.manifest("""
                vertices:
                  - {name: source, steps: [{read: {path: in.csv}}]}
                  - {name: ids, steps: [{filter: "%s"}, {select: [id]}, {write: {path: "-"}}]}
                edges: [{from: source, to: ids}]
                """.formatted(condition)));
    }

    @Test
    void theConsumerGetsTheFieldsThatItNames() {
        assertThat(idsWhere("r.status == 'paid' && has(r.note)").out()).isEqualTo("{\"id\":\"1\"}\n");
    }

    @Test
    void theOthersAreNotSent() {
        assertThat(idsWhere("int(r.status) > 0").err()).contains("\"status\":").doesNotContain("note", "unneeded");
    }

    @Test
    void aMisspeltNameIsCheckedAgainstAllColumns() {
        assertThat(idsWhere("r.stauts == 'paid'").err()).contains("did you mean status?");
    }
}
