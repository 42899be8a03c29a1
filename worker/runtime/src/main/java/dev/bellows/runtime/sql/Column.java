package dev.bellows.runtime.sql;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A field that some records have, and what it holds. */
public record Column(String name, ValueType type) {
    /** The columns of both lists, in the order in which they first appear. */
    public static List<Column> union(List<Column> first, List<Column> second) {
        Map<String, ValueType> types = new LinkedHashMap<>();
        first.forEach(column -> types.put(column.name, column.type));
        second.forEach(column -> types.merge(column.name, column.type, ValueType::union));
        return listOf(types);
    }

    static List<Column> listOf(Map<String, ValueType> types) {
        return types.entrySet().stream()
                .map(entry -> new Column(entry.getKey(), entry.getValue()))
                .toList();
    }
}
