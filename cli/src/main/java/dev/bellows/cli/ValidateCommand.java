package dev.bellows.cli;

import dev.bellows.crd.manifest.Manifest;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "validate", description = "Lists every problem of each manifest, with the path of its field.")
final class ValidateCommand implements Callable<Integer> {
    @ParentCommand
    private Bellows bellows;

    @Parameters(arity = "1..*", paramLabel = "FILE", description = "Manifests.")
    private List<Path> files = List.of();

    @Override
    public Integer call() {
        boolean allValid = true;
        for (Path file : files) {
            allValid &= validate(file, bellows.surroundings());
        }
        return allValid ? ExitCode.OK : ExitCode.USAGE;
    }

    private static boolean validate(Path path, Surroundings surroundings) {
        try {
            ManifestFile file = ManifestFile.read(path, surroundings).withSqlParsed();
            boolean valid = true;
            for (Manifest manifest : file.manifests()) {
                file.findings(manifest).forEach(surroundings.err()::println);
                if (manifest.checked().problems().isEmpty()) {
                    surroundings.out().println(path + ": " + manifest.name() + " is valid");
                } else {
                    valid = false;
                }
            }
            return valid;
        } catch (UsageException e) {
            surroundings.err().println(e.getMessage());
            return false;
        }
    }
}
