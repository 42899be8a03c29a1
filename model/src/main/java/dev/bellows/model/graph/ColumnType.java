package dev.bellows.model.graph;

import com.fasterxml.jackson.annotation.JsonProperty;

public enum ColumnType {
    @JsonProperty("String")
    STRING,
    @JsonProperty("Int")
    INT,
    @JsonProperty("Double")
    DOUBLE,
    @JsonProperty("Bool")
    BOOL,
    @JsonProperty("Decimal")
    DECIMAL,
    @JsonProperty("Date")
    DATE,
    @JsonProperty("Timestamp")
    TIMESTAMP
}
