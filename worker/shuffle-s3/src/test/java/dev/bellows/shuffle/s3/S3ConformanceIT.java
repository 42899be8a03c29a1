package dev.bellows.shuffle.s3;

import dev.bellows.api.shuffle.ShuffleService;
import dev.bellows.testkit.StoreConformance;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.extension.RegisterExtension;

class S3ConformanceIT extends StoreConformance {
    @RegisterExtension
    static final SeaweedFs SERVER = new SeaweedFs();

    @Override
    protected ShuffleService service() {
        return new S3Shuffle();
    }

    @Override
    protected Map<String, String> options(Path folder) {
        return Map.of("bucket", SeaweedFs.BUCKET, "prefix", "/team a/shuffle/");
    }

    @Override
    protected Map<String, String> environment() {
        return SERVER.variables();
    }
}
