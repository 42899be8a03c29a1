package dev.bellows.shuffle.direct;

import dev.bellows.api.shuffle.BufferPool;
import dev.bellows.api.shuffle.Pipes;
import dev.bellows.api.shuffle.ShuffleContext;
import dev.bellows.shuffle.volume.VolumeShuffle;
import dev.bellows.testkit.PipesConformance;
import java.nio.file.Path;
import java.util.Map;

class DirectConformanceTest extends PipesConformance {
    @Override
    protected Pipes openPipes(Path folder, BufferPool buffers) {
        var context = new ShuffleContext("run", Map.of("path", folder.toString()), Map.of(), folder, buffers);
        return new DirectShuffle().openPipes(context, new VolumeShuffle().openStore(context));
    }
}
