package dev.bellows.runtime.edge;

import dev.bellows.api.shuffle.ShuffleStore;
import dev.bellows.model.task.IndexRange;
import dev.bellows.runtime.commit.Commit;
import dev.bellows.runtime.commit.StoreLayout;
import dev.bellows.runtime.row.RowCursor;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One output of every task of a vertex, in the order of the tasks. */
public final class StoredRows implements CommittedRows, Closeable {
    private final ShuffleStore store;
    private final StoreLayout layout;
    private final List<Commit> commits;
    private final String output;
    private @Nullable CommittedBlocks open;

    public StoredRows(ShuffleStore store, StoreLayout layout, List<Commit> commits, String output) {
        this.store = store;
        this.layout = layout;
        this.commits = commits;
        this.output = output;
    }

    @Override
    public RowCursor after(long skipped) {
        int first = 0;
        long left = skipped;
        while (first < commits.size() && commits.get(first).recordsOf(output) <= left) {
            left -= commits.get(first++).recordsOf(output);
        }
        Iterator<Commit> rest = commits.subList(first, commits.size()).stream()
                .filter(commit -> commit.recordsOf(output) > 0)
                .iterator();
        RowCursor rows = RowCursor.concat(() -> rest.hasNext() ? read(rest.next()) : null);
        while (left > 0 && rows.next() != null) {
            left--;
        }
        return rows;
    }

    /** Reads every record, and so throws if any is lost or damaged. */
    public void check() {
        RowCursor rows = after(0);
        while (rows.next() != null) {
            // Reading is the check.
        }
    }

    private RowCursor read(Commit commit) {
        try {
            close();
            open = new CommittedBlocks(store, layout, commit, output, IndexRange.first(1));
            return new BlockRows(open);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        if (open != null) {
            open.close();
            open = null;
        }
    }
}
