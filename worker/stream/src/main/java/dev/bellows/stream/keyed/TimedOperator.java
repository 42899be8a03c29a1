package dev.bellows.stream.keyed;

import dev.bellows.runtime.exec.Operator;
import dev.bellows.runtime.exec.Output;
import dev.bellows.stream.time.Watermark;
import java.util.List;

/** Holds records back until the watermark lets them go. Lists of watermarks have one for each of the vertex's clocks. */
public interface TimedOperator extends Operator {
    /** Emits some of what is due, little enough for one transaction. True if more may be due. */
    boolean release(List<Watermark> in, Output out);

    /** What it can promise about its later output. */
    List<Watermark> promise(List<Watermark> in, long now);
}
