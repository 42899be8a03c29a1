package dev.bellows.runtime.keyed;

import dev.bellows.runtime.exec.Source;
import dev.bellows.runtime.row.Row;
import dev.bellows.runtime.row.RowCursor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The receiving end of an edge with {@code sortBy}. It is idle until the edge has ended. */
public final class SortedSource implements Source {
    private final Source edge;
    private final ExternalSort sort;
    private @Nullable RowCursor sorted;

    public SortedSource(Source edge, List<String> sortBy, Workspace workspace) {
        this.edge = edge;
        this.sort = new ExternalSort(sortBy, workspace);
    }

    @Override
    public @Nullable Row poll() {
        if (sorted == null) {
            for (Row row = edge.poll(); row != null; row = edge.poll()) {
                sort.add(row);
            }
            if (!edge.isFinished()) {
                return null;
            }
            sorted = sort.sorted();
        }
        return sorted.next();
    }

    @Override
    public boolean isFinished() {
        return sorted != null;
    }

    @Override
    public void close() {
        try (sort) {
            edge.close();
        }
    }
}
