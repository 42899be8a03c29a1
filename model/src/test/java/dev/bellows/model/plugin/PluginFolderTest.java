package dev.bellows.model.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each plugin here provides a {@link Supplier} of its name, from a class that is called the same in all of them. */
class PluginFolderTest {
    @TempDir
    Path folder;

    private void plugin(String name, String constructor) throws IOException {
        Path plugin = Files.createDirectories(folder.resolve(name));
        Path source = Files.writeString(plugin.resolve("Provider.java"), """
                public class Provider implements java.util.function.Supplier<String> {
                    public Provider() throws Exception { %s }
                    public String get() { return "%s"; }
                }""".formatted(constructor, name));
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-cp", plugin.toString(), source.toString()))
                .isZero();
        Files.writeString(
                Files.createDirectories(plugin.resolve("META-INF/services")).resolve(Supplier.class.getName()),
                "Provider");
    }

    private Object find(String name) {
        return PluginFolder.at(folder)
                .find(Supplier.class, "thing", name, supplier -> supplier.get().toString());
    }

    @Test
    void pluginsSeeBellowsButNeitherItsLibrariesNorEachOther() throws IOException {
        plugin("one", "Class.forName(\"dev.bellows.model.graph.Graph\");");
        plugin("two", "");
        plugin("borrower", "Class.forName(\"com.fasterxml.jackson.core.JsonFactory\");");

        assertThat(find("one").getClass().getClassLoader().getName()).isEqualTo("one");
        assertThat(find("two").getClass().getClassLoader().getName()).isEqualTo("two");
        assertThatThrownBy(() -> find("borrower")).hasMessageContaining("ClassNotFoundException: com.fasterxml");
    }

    @Test
    void aBrokenPluginFailsOnlyThoseWhoAskForIt() throws IOException {
        Files.writeString(folder.resolve("a-download.jar"), "<html>404</html>");
        plugin("b-throws", "throw new IllegalStateException(\"no licence\");");
        plugin("good", "");

        assertThat(find("good").getClass().getName()).isEqualTo("Provider");
        assertThatThrownBy(() -> find("b-throws"))
                .isInstanceOf(PluginException.class)
                .hasMessageContainingAll(
                        "no thing is called 'b-throws'; found good", "a-download.jar is not a jar", "no licence");
    }

    @Test
    void aMissingFolderHoldsNoPlugins() {
        assertThat(PluginFolder.at(folder.resolve("absent")).plugins()).isEmpty();
    }
}
