package dev.bellows.model.graph;

public enum ColumnType {
    STRING,
    INT,
    DOUBLE,
    BOOL,
    DECIMAL,
    DATE,
    TIMESTAMP
}
