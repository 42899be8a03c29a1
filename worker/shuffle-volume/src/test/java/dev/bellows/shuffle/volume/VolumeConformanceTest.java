package dev.bellows.shuffle.volume;

import dev.bellows.api.shuffle.ShuffleService;
import dev.bellows.testkit.StoreConformance;
import java.nio.file.Path;
import java.util.Map;

class VolumeConformanceTest extends StoreConformance {
    @Override
    protected ShuffleService service() {
        return new VolumeShuffle();
    }

    @Override
    protected Map<String, String> options(Path folder) {
        return Map.of("path", folder.toString());
    }
}
