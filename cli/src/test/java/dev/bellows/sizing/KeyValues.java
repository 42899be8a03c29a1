package dev.bellows.sizing;

/** The kinds of value that the key field {@code k} holds in one graph. */
enum KeyValues {
    INTS("dyn(N)"),
    STRINGS("dyn('s' + string(N))"),
    DATES("dyn(date(timestamp(86400 * (N))))"),
    /** Equal numbers of different types, which are one key. */
    NUMBERS("[dyn(N), dyn(double(N)), dyn(decimal(N)), dyn(decimal(string(N) + '.00'))][i / 3 % 4]"),
    /** Values that look alike, of which only the numbers are one key. */
    MIXED("[dyn(N), dyn(double(N)), dyn(string(N)), dyn(N == 0)][i / 3 % 4]"),
    /** Objects that are equal although their numbers' types, and the order of their fields, are not. */
    NESTED("[dyn({'a': [N], 'b': 1}), dyn({'b': 1.0, 'a': [double(N)]})][i / 3 % 2]");

    private final String template;

    KeyValues(String template) {
        this.template = template;
    }

    /** An expression over the index {@code i} that gives the key with this number. */
    String expression(String number) {
        return template.replace("N", number);
    }

    /** Whether one SQL column holds them all as they are. */
    boolean haveOneType() {
        return this == INTS || this == STRINGS || this == DATES;
    }
}
