package dev.bellows.cli.view;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;

/** Keeps the table at the foot of a terminal, below whatever else is printed. */
final class LiveView implements Progress {
    private static final Duration FRAME = Duration.ofMillis(200);

    private final PrintStream terminal;
    private final int rows;
    private final int columns;
    private int linesDrawn;
    private boolean resultsEndMidLine;
    private int writesUnderWay;
    private Instant nextFrame = Instant.MIN;

    LiveView(PrintStream terminal, int rows, int columns) {
        this.terminal = terminal;
        this.rows = rows;
        this.columns = columns;
    }

    @Override
    public synchronized void show(Snapshot snapshot) {
        if (writesUnderWay > 0 || resultsEndMidLine || snapshot.time().isBefore(nextFrame)) {
            return;
        }
        nextFrame = snapshot.time().plus(FRAME);
        // A line that wraps, or scrolls off the top, could not be erased again.
        List<String> lines = StatusTable.lines(snapshot).stream()
                .limit(rows - 1L)
                .map(this::fitted)
                .toList();
        terminal.print(eraser() + lines.stream().map(line -> line + "\n").collect(Collectors.joining()));
        linesDrawn = lines.size();
    }

    @Override
    public synchronized void say(String line) {
        terminal.println(eraser() + Figures.printable(line));
    }

    @Override
    public synchronized void clear() {
        terminal.print(eraser());
    }

    @Override
    public synchronized void finish(Snapshot snapshot) {
        say(String.join("\n", StatusTable.lines(snapshot)));
    }

    @Override
    public OutputStream beside(OutputStream results) {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                if (length == 0) {
                    return;
                }
                // Not under the view's lock: a reader that takes nothing would hold up the whole run.
                startWrite();
                try {
                    results.write(bytes, offset, length);
                    results.flush();
                } finally {
                    endWrite(bytes[offset + length - 1] != '\n');
                }
            }
        };
    }

    private synchronized void startWrite() {
        clear();
        writesUnderWay++;
    }

    private synchronized void endWrite(boolean midLine) {
        writesUnderWay--;
        resultsEndMidLine = midLine;
    }

    private String eraser() {
        String moveUpAndClear = linesDrawn == 0 ? "" : "\033[" + linesDrawn + "F\033[J";
        linesDrawn = 0;
        return moveUpAndClear;
    }

    private String fitted(String line) {
        return line.length() < columns ? line : line.substring(0, Math.max(0, columns - 2)) + "…";
    }
}
