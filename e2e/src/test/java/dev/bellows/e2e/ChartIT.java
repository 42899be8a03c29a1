package dev.bellows.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bellows.e2e.harness.Await;
import dev.bellows.e2e.harness.Command;
import dev.bellows.e2e.harness.Release;
import dev.bellows.e2e.harness.SharedInstallation;
import dev.bellows.e2e.harness.Workspace;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedInstallation.class)
class ChartIT {

    @Test
    void aNamespacedInstallationHasNoClusterWideRights() {
        Release release = SharedInstallation.release();
        String operator = "system:serviceaccount:%s:%s".formatted(release.home().namespace(), Release.NAME);

        assertThat(release.helm("get", "manifest", Release.NAME).succeeded()).doesNotContain("ClusterRole");
        assertThat(SharedInstallation.graphs().allows(operator, "create", "pods"))
                .isTrue();
        assertThat(release.home().allows(operator, "create", "pods")).isFalse();
        assertThat(release.home().allows(operator, "list", "jobgraphs", "--all-namespaces"))
                .isFalse();
        assertThat(release.get("/healthz")).isEqualTo("ok\n");
    }

    @Test
    void aMisspeltValueIsRefused() {
        Command install = SharedInstallation.release()
                .tryInstall(Release.CHART, "--dry-run=client", "--set", "operator.replica=3");

        assertThat(install.status()).isNotZero();
        assertThat(install.errors()).contains("'replica'");
    }

    @Test
    void aDefaultShuffleServiceThatCannotLoadStopsTheOperator() {
        var release = new Release(Workspace.open("broken"));
        try {
            release.tryInstall(
                            Release.CHART,
                            "--set",
                            "shuffle.service=celeborn,crd.install=false,operator.replicas=1,namespaces={%s}"
                                    .formatted(release.home().namespace()))
                    .succeeded();

            ContainerStateTerminated exit = Await.present(
                    "the operator to exit",
                    () -> release.operators().stream()
                            .flatMap(pod -> pod.getStatus().getContainerStatuses().stream())
                            .flatMap(container -> Stream.of(container.getState(), container.getLastState()))
                            .map(state -> state.getTerminated())
                            .filter(Objects::nonNull)
                            .findFirst());
            assertThat(exit.getExitCode()).isEqualTo(1);
            assertThat(exit.getMessage()).contains("the default shuffle service", "'celeborn'", "volume");
        } finally {
            release.home().close();
        }
    }
}
