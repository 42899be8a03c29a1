package dev.bellows.model.schema;

/**
 * A column of a table, or a field of a struct.
 *
 * @param optional whether some records lack it. A null in it then stands for that, so {@code has()} is false
 */
public record Column(String name, DataType type, boolean optional) {
    public static Column of(String name, DataType type) {
        return new Column(name, type, false);
    }

    public Column withType(DataType other) {
        return new Column(name, other, optional);
    }

    public Column asOptional() {
        return new Column(name, type, true);
    }
}
