package dev.bellows.sizing;

/** The kinds of value that the key field {@code k} holds in one graph. */
enum KeyValues {
    INTS("dyn(N)"),
    STRINGS("dyn('s' + string(N))"),
    DATES("dyn(date(timestamp(86400 * (N))))"),
    /** Equal numbers of different types, which are one key. */
    NUMBERS("[dyn(N), dyn(double(N)), dyn(decimal(N)), dyn(decimal(string(N) + '.00'))][i / 3 % 4]"),
    /** Values that look alike, of which only the numbers are one key. */
    MIXED("[dyn(N), dyn(double(N)), dyn(string(N)), dyn([N]), dyn([double(N)]), dyn(N == 0)][i / 3 % 6]");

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
