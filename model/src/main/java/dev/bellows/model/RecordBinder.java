package dev.bellows.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Records to and from a {@link JsonTree}. Jackson's data binding does the same, but loading it takes longer than all
 * else in a short task. This honours the few of its annotations that the model uses: {@link JsonProperty} on an enum's
 * constant, {@link JsonValue} on a record's only component, and {@link JsonSubTypes} on an interface.
 */
final class RecordBinder {
    private static final ClassValue<Layout> LAYOUTS = new ClassValue<>() {
        @Override
        protected Layout computeValue(Class<?> type) {
            return new Layout(type);
        }
    };

    private RecordBinder() {}

    /** Fields are sorted and null ones left out, so equal values give equal trees. */
    static @Nullable Object toTree(@Nullable Object value) {
        if (value == null || value instanceof String || value instanceof Number || value instanceof Boolean) {
            return value;
        }
        if (value instanceof List<?> list) {
            List<@Nullable Object> elements = new ArrayList<>();
            for (Object element : list) {
                elements.add(toTree(element));
            }
            return elements;
        }
        if (value instanceof Map<?, ?> map) {
            Map<String, @Nullable Object> entries = new TreeMap<>();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                entries.put(String.valueOf(toTree(entry.getKey())), toTree(entry.getValue()));
            }
            return entries;
        }
        if (value instanceof Enum<?> constant) {
            return nameOf(constant);
        }
        if (value instanceof Duration || value instanceof Instant || value instanceof Character) {
            return value.toString();
        }
        return LAYOUTS.get(value.getClass()).toTree(value);
    }

    /** A missing value is null, or a primitive's default. One of the wrong kind is an IllegalArgumentException. */
    static @Nullable Object fromTree(@Nullable Object tree, Type type) {
        if (tree == null) {
            return type instanceof Class<?> plain && plain.isPrimitive()
                    ? scalar(plain == boolean.class ? false : 0, plain)
                    : null;
        }
        if (type instanceof ParameterizedType generic) {
            return collection(tree, generic);
        }
        Class<?> plain = (Class<?>) type;
        if (plain.isRecord()) {
            return LAYOUTS.get(plain).fromTree(tree);
        }
        if (plain.isInterface()) {
            Object name = expect(tree, Map.class)
                    .get(plain.getAnnotation(JsonTypeInfo.class).property());
            for (JsonSubTypes.Type subtype :
                    plain.getAnnotation(JsonSubTypes.class).value()) {
                if (subtype.name().equals(name)) {
                    return fromTree(tree, subtype.value());
                }
            }
            throw unknown(name, plain);
        }
        return plain.isEnum() ? constant(tree, plain) : scalar(tree, plain);
    }

    private static Object collection(Object tree, ParameterizedType type) {
        Type[] arguments = type.getActualTypeArguments();
        if (type.getRawType().equals(List.class)) {
            List<@Nullable Object> list = new ArrayList<>();
            for (Object element : expect(tree, List.class)) {
                list.add(fromTree(element, arguments[0]));
            }
            return list;
        }
        Map<?, ?> entries = expect(tree, Map.class);
        Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
        for (Map.Entry<?, ?> entry : entries.entrySet()) {
            map.put(fromTree(entry.getKey(), arguments[0]), fromTree(entry.getValue(), arguments[1]));
        }
        return map;
    }

    /** Goes by way of text, because a map's key is text whatever it stands for, and so are NaN and infinity. */
    private static Object scalar(Object tree, Class<?> type) {
        if (tree instanceof Map || tree instanceof List) {
            throw new IllegalArgumentException("expected a single value");
        }
        String text = tree.toString();
        return switch (type.getSimpleName()) {
            case "String" -> text;
            case "int", "Integer" -> Integer.valueOf(text);
            case "long", "Long" -> Long.valueOf(text);
            case "double", "Double" -> Double.valueOf(text);
            case "boolean", "Boolean" -> expect(tree, Boolean.class);
            case "Character" -> Character.valueOf(text.charAt(0));
            case "Duration" -> Duration.parse(text);
            case "Instant" -> Instant.parse(text);
            default -> throw new IllegalStateException("JSON cannot hold a " + type.getName());
        };
    }

    private static Object constant(Object tree, Class<?> type) {
        for (Object constant : type.getEnumConstants()) {
            if (nameOf((Enum<?>) constant).equals(tree)) {
                return constant;
            }
        }
        throw unknown(tree, type);
    }

    private static String nameOf(Enum<?> constant) {
        try {
            JsonProperty name =
                    constant.getDeclaringClass().getField(constant.name()).getAnnotation(JsonProperty.class);
            return name == null ? constant.name() : name.value();
        } catch (NoSuchFieldException e) {
            throw new IllegalStateException(e);
        }
    }

    private static <T> T expect(Object tree, Class<T> kind) {
        if (!kind.isInstance(tree)) {
            throw new IllegalArgumentException(
                    "expected a " + kind.getSimpleName().toLowerCase(Locale.ROOT));
        }
        return kind.cast(tree);
    }

    private static IllegalArgumentException unknown(@Nullable Object name, Class<?> type) {
        return new IllegalArgumentException("no " + type.getSimpleName() + " is called " + name);
    }

    /** How one class of record is taken apart and put together. */
    private static final class Layout {
        private final RecordComponent[] components;
        private final Constructor<?> constructor;
        private final boolean isBareValue;
        /** The field that says which of an interface's subtypes this is, if it is one. */
        private final Map<String, String> subtype = new HashMap<>();

        Layout(Class<?> type) {
            if (!type.isRecord()) {
                throw new IllegalStateException("JSON cannot hold a " + type.getName());
            }
            components = type.getRecordComponents();
            Class<?>[] parameters = new Class<?>[components.length];
            for (int i = 0; i < parameters.length; i++) {
                parameters[i] = components[i].getType();
                components[i].getAccessor().setAccessible(true);
            }
            try {
                constructor = type.getDeclaredConstructor(parameters);
            } catch (NoSuchMethodException e) {
                throw new IllegalStateException(e);
            }
            constructor.setAccessible(true);
            isBareValue = components.length == 1 && components[0].getAccessor().isAnnotationPresent(JsonValue.class);
            for (Class<?> parent : type.getInterfaces()) {
                JsonSubTypes subtypes = parent.getAnnotation(JsonSubTypes.class);
                for (JsonSubTypes.Type named : subtypes == null ? new JsonSubTypes.Type[0] : subtypes.value()) {
                    if (named.value() == type) {
                        subtype.put(parent.getAnnotation(JsonTypeInfo.class).property(), named.name());
                    }
                }
            }
        }

        @Nullable
        Object toTree(Object record) {
            Map<String, Object> sorted = new TreeMap<>();
            for (RecordComponent component : components) {
                try {
                    Object field = RecordBinder.toTree(component.getAccessor().invoke(record));
                    if (field != null) {
                        sorted.put(component.getName(), field);
                    }
                } catch (ReflectiveOperationException e) {
                    throw new IllegalStateException(e);
                }
            }
            Map<String, Object> fields = new LinkedHashMap<>(subtype);
            fields.putAll(sorted);
            return isBareValue ? fields.get(components[0].getName()) : fields;
        }

        Object fromTree(Object tree) {
            @Nullable Object[] arguments = new Object[components.length];
            for (int i = 0; i < arguments.length; i++) {
                String name = components[i].getName();
                Object field = isBareValue ? tree : expect(tree, Map.class).get(name);
                try {
                    arguments[i] = RecordBinder.fromTree(field, components[i].getGenericType());
                } catch (IllegalArgumentException | DateTimeException | IndexOutOfBoundsException e) {
                    throw new IllegalArgumentException(name + ": " + e.getMessage(), e);
                }
            }
            try {
                return constructor.newInstance(arguments);
            } catch (InvocationTargetException e) {
                Throwable refusal = e.getTargetException();
                throw new IllegalArgumentException(
                        refusal instanceof NullPointerException ? "a required field is missing" : refusal.getMessage(),
                        e);
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
