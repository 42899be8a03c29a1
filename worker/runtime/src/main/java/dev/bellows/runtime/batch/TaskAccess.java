package dev.bellows.runtime.batch;

import dev.bellows.model.graph.Step;
import dev.bellows.runtime.edge.Shuffle;
import dev.bellows.runtime.files.FileStores;
import dev.bellows.runtime.keyed.Workspace;
import dev.bellows.runtime.user.UserCode;
import java.io.IOException;
import java.util.List;

/** How the steps of a task reach what lies outside it. */
public interface TaskAccess extends Shuffle {
    Workspace workspace();

    UserCode userCode();

    FileStores files();

    /** For a step that reads files. */
    FileShare filesOf(Step step);

    /** The files on a disk that any of its steps reads. */
    List<String> localInputFiles();

    long inputFileBytes();

    /** For a step that writes files. */
    FileTarget targetOf(Step step) throws IOException;

    void showProgress(long recordsIn, long recordsOut);
}
