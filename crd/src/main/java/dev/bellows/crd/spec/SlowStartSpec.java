package dev.bellows.crd.spec;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record SlowStartSpec(
        @JsonPropertyDescription("The share at which the first consumer starts. Default: 0.25.")
        @Min(0)
        @Max(1)
        @Nullable
        Double min,

        @JsonPropertyDescription("The share at which all may run. Default: 0.75.") @Min(0) @Max(1) @Nullable
        Double max) {}
