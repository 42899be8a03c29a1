package dev.bellows.sizing;

import dev.bellows.api.step.RecordStep;
import dev.bellows.api.step.RejectedRecordException;
import dev.bellows.api.step.StepContext;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** The {@code java} step of the random graphs. Its results depend on no order of records. */
public final class SampleStep implements RecordStep {
    private String action = "";

    @Override
    public void open(Map<String, String> config) {
        action = config.get("action");
    }

    @Override
    public void process(Map<String, Object> record, StepContext context) {
        if (action.equals("count") && !context.key().isEmpty()) {
            context.put("count", (Long) Objects.requireNonNullElse(context.get("count"), 0L) + 1);
            return;
        }
        if (action.equals("reject") && Objects.equals(record.get("j"), 1L)) {
            throw new RejectedRecordException("j is 1");
        }
        Map<String, Object> result = new LinkedHashMap<>(record);
        if (action.equals(ChainGenerator.CHANGES_KEY) && Objects.equals(record.get("j"), 2L)) {
            result.put("k", null);
            result.put("j", 0L);
        }
        context.emit(result);
    }

    @Override
    public void finishKey(StepContext context) {
        if (action.equals("count")) {
            Map<String, Object> total = new LinkedHashMap<>();
            total.put("k", context.key().get("k"));
            total.put("j", context.key().get("j"));
            total.put("v", context.get("count"));
            context.emit(total);
        }
    }
}
