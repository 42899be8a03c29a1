package dev.bellows.crd.check;

import dev.bellows.crd.spec.ScalingSpec;
import dev.bellows.crd.spec.SlowStartSpec;
import dev.bellows.model.graph.Scaling;
import org.jspecify.annotations.Nullable;

/** Lays one level of scaling settings over another. */
final class ScalingReader {
    private ScalingReader() {}

    static Scaling merge(Scaling base, @Nullable ScalingSpec spec, Place place) {
        if (spec == null) {
            return base;
        }
        SlowStartSpec slowStart = or(spec.slowStart(), new SlowStartSpec(null, null));
        // One bound given alone takes the other along, as `slowStart: {min: 1}` plainly intends.
        double firstAt = or(slowStart.min(), Math.min(base.slowStartMin(), or(slowStart.max(), 1.0)));
        double allAt = or(slowStart.max(), Math.max(base.slowStartMax(), firstAt));
        place.at("slowStart").refuseIf(firstAt > allAt, "min cannot exceed max");
        int min = or(spec.min(), base.min());
        int max = or(spec.max(), base.max());
        boolean setsLimit = spec.min() != null || spec.max() != null;
        place.refuseIf(setsLimit && min > max, "min (%d) cannot exceed max (%d)".formatted(min, max));
        return new Scaling(
                or(spec.mode(), base.control()),
                min,
                max,
                either(spec.manager(), base.manager()),
                Values.bytes(spec.bytesPerTask(), base.bytesPerTask(), place.at("bytesPerTask")),
                firstAt,
                allAt,
                or(Values.positiveDuration(spec.targetLag(), place.at("targetLag")), base.targetLag()),
                either(spec.targetUtilization(), base.targetUtilization()),
                either(Values.positiveDuration(spec.window(), place.at("window")), base.window()),
                either(Values.duration(spec.scaleDownDelay(), place.at("scaleDownDelay")), base.scaleDownDelay()));
    }

    static Scaling within(Scaling scaling, int min, int max) {
        return new Scaling(
                scaling.control(),
                min,
                max,
                scaling.manager(),
                scaling.bytesPerTask(),
                scaling.slowStartMin(),
                scaling.slowStartMax(),
                scaling.targetLag(),
                scaling.targetUtilization(),
                scaling.window(),
                scaling.scaleDownDelay());
    }

    private static <T> T or(@Nullable T own, T inherited) {
        return own == null ? inherited : own;
    }

    private static <T> @Nullable T either(@Nullable T own, @Nullable T inherited) {
        return own == null ? inherited : own;
    }
}
