package dev.bellows.shuffle.s3;

import dev.bellows.api.shuffle.ShuffleContext;
import dev.bellows.api.shuffle.ShuffleService;
import dev.bellows.api.shuffle.ShuffleStore;
import java.io.IOException;

/** Keeps each run under {@code s3://BUCKET/PREFIX/RUN/}. Finding this class loads nothing of the SDK. */
public final class S3Shuffle implements ShuffleService {
    @Override
    public String name() {
        return "s3";
    }

    @Override
    public ShuffleStore openStore(ShuffleContext context) throws IOException {
        return S3ShuffleStore.open(context);
    }
}
