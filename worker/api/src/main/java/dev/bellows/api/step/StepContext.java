package dev.bellows.api.step;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link RecordStep} can do during one call.
 *
 * <p>A value is null, Boolean, Long, Double, String, BigDecimal, LocalDate, Instant, byte[], or a List or a Map (by
 * String) of values. Smaller numbers are widened, so an Integer comes back as a Long. Values are copied on the way in.
 */
public interface StepContext {
    /** The fields of the incoming edge's key. Empty if it has none, and then there is no state either. */
    Map<String, @Nullable Object> key();

    /** The value stored for this key under the name, or null. Lists and maps cannot be changed in place. */
    @Nullable
    Object get(String name);

    /** Stores a value for this key. Null removes it, and a key with no values takes no room. */
    void put(String name, @Nullable Object value);

    /** Passes a record on, once this call has returned. */
    void emit(Map<String, ?> record);
}
