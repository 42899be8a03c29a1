package example.changes;

import dev.bellows.api.step.RecordStep;
import dev.bellows.api.step.RejectedRecordException;
import dev.bellows.api.step.StepContext;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Passes a record on only when a field differs from the key's record before, and adds the old value as {@code was}. */
public final class Changes implements RecordStep {
    private String field = "value";

    @Override
    public void open(Map<String, String> config) {
        field = config.getOrDefault("field", field);
    }

    @Override
    public void process(Map<String, @Nullable Object> record, StepContext context) {
        Object now = record.get(field);
        if (now == null) {
            throw new RejectedRecordException("the record has no " + field);
        }
        Object before = context.get("last");
        context.put("last", now);
        if (before != null && !before.equals(now)) {
            record.put("was", before);
            context.emit(record);
        }
    }
}
