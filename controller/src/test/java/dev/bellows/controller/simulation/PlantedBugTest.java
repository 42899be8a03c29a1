package dev.bellows.controller.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shows that the simulation can fail: it compiles one file of the controller with a bug in it, and simulates that. */
class PlantedBugTest {
    private static final Path SOURCES =
            Path.of(System.getProperty("bellows.root"), "controller/src/main/java/dev/bellows/controller");

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            acts before the status is written | kube/GraphPass.java  | write(plan);         | actOnBatch(plan, owner); write(plan);
            writes without a version check    | kube/GraphPass.java  | resource.setStatus(  | resource.getMetadata().setResourceVersion(null); resource.setStatus(
            frees the slot of a stopping pod  | batch/Pass.java      | - leaving().size();  | ;
            commits whatever the schemas are  | batch/Outcomes.java  | && SchemaRounds.areSettled(pass, together) | && true
            """)
    void theSimulationFindsAControllerThat(String bug, String file, String sound, String faulty, @TempDir Path folder)
            throws Exception {
        String source = Files.readString(SOURCES.resolve(file));
        assertThat(source).as("the place where the bug is planted").containsOnlyOnce(sound);
        Path planted = Files.writeString(folder.resolve(Path.of(file).getFileName()), source.replace(sound, faulty));
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-nowarn", "-d", folder.toString(), planted.toString()))
                .isZero();

        var simulation = (Runnable) new Reloader(folder)
                .loadClass(FirstSeeds.class.getName())
                .getConstructor()
                .newInstance();

        assertThatThrownBy(simulation::run)
                .hasCauseInstanceOf(AssertionError.class)
                .hasMessageContaining("Replay with -Dbellows.seed=");
    }

    /** The seeds that {@link SimulationTest} passes by default. */
    public static final class FirstSeeds implements Runnable {
        @Override
        public void run() {
            LongStream.range(0, SimulationTest.QUICK_SHARE).forEach(Simulation::run);
        }
    }

    /** Loads the controller and its tests afresh, and prefers the classes in a folder. */
    private static final class Reloader extends ClassLoader {
        private final Path folder;

        Reloader(Path folder) {
            super(PlantedBugTest.class.getClassLoader());
            this.folder = folder;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("dev.bellows.controller.")) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded == null ? findClass(name) : loaded;
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            String file = name.replace('.', '/') + ".class";
            Path planted = folder.resolve(file);
            try (InputStream in = Files.exists(planted) ? Files.newInputStream(planted) : getResourceAsStream(file)) {
                byte[] code = in.readAllBytes();
                return defineClass(name, code, 0, code.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
