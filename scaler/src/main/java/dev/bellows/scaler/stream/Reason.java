package dev.bellows.scaler.stream;

/** Why a vertex has the size that it has. */
public enum Reason {
    LOAD_ROSE("LoadRose", false),
    LOAD_FELL("LoadFell", false),
    SCALED_TO_ZERO("ScaledToZero", false),
    WOKE_UP("WokeUp", false),
    /** The size was outside {@code min} and {@code max}, or is not the fixed one. */
    LIMITS_CHANGED("LimitsChanged", false),
    /** A plain consumer tries fewer pods, because its capacity only shows under a backlog. */
    PROBING_DOWN("ProbingDown", false),

    STEADY("Steady", false),
    FIXED("Fixed", false),
    WARMING_UP("WarmingUp", false),
    CATCHING_UP("CatchingUp", false),
    SCALE_DOWN_DELAYED("ScaleDownDelayed", false),

    ADVISED("Advised", false),
    METRICS_MISSING("MetricsMissing", true),
    CAPPED_BY_MAX("CappedByMax", true),
    CAPPED_BY_QUOTA("CappedByQuota", true),
    HOT_PARTITION("HotPartition", true),
    INEFFECTIVE_SCALING("IneffectiveScaling", true),
    NO_PROGRESS("NoProgress", true);

    private final String label;
    private final boolean warning;

    Reason(String label, boolean warning) {
        this.label = label;
        this.warning = warning;
    }

    /** As it appears in status, events and metrics. */
    public String label() {
        return label;
    }

    /** Whether the vertex is kept from the size that it needs, which a user should hear about. */
    public boolean isWarning() {
        return warning;
    }
}
