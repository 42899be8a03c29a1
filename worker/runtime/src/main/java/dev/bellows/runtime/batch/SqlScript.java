package dev.bellows.runtime.batch;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A step's text, cut before its last statement.
 *
 * @param setup the earlier statements, such as macros; may be empty
 */
record SqlScript(String setup, String query) {
    /** A comment; a semicolon; or quoted text or any other character. What is never closed runs to the end. */
    private static final Pattern TOKEN = Pattern.compile(
            "(--[^\\n]*|/\\*.*?(?:\\*/|\\z))|(;)|'[^']*'|\"[^\"]*\"|\\$(\\w*)\\$.*?(?:\\$\\3\\$|\\z)|\\S",
            Pattern.DOTALL);

    static SqlScript of(String text) {
        int start = 0;
        boolean afterSemicolon = false;
        for (Matcher token = TOKEN.matcher(text); token.find(); ) {
            if (token.group(2) != null) {
                afterSemicolon = true;
            } else if (token.group(1) == null && afterSemicolon) {
                start = token.start();
                afterSemicolon = false;
            }
        }
        return new SqlScript(text.substring(0, start), text.substring(start));
    }
}
