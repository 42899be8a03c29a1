package dev.bellows.runtime.format.value;

import dev.bellows.model.graph.ColumnType;
import org.jspecify.annotations.Nullable;

/** What a reader does with the text of each declared column. */
public interface ValueConverter {
    @Nullable
    Object parse(String column, ColumnType type, String text);
}
