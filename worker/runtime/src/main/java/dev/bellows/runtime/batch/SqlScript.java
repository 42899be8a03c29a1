package dev.bellows.runtime.batch;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A step's text, cut into statements.
 *
 * @param setup the earlier statements, such as macros; may be empty
 */
public record SqlScript(List<String> setup, String query) {
    /** A comment; a semicolon; or quoted text or any other character. What is never closed runs to the end. */
    private static final Pattern TOKEN = Pattern.compile(
            "(--[^\\n]*|/\\*.*?(?:\\*/|\\z))|(;)|\\b[eE]'(?:[^'\\\\]|\\\\.|'')*+'|'[^']*'|\"[^\"]*\"|\\$(\\w*)\\$.*?(?:\\$\\3\\$|\\z)|\\S",
            Pattern.DOTALL);

    public static SqlScript of(String text) {
        List<String> setup = new ArrayList<>();
        int start = 0;
        boolean afterSemicolon = false;
        for (Matcher token = TOKEN.matcher(text); token.find(); ) {
            if (token.group(2) != null) {
                afterSemicolon = true;
            } else if (token.group(1) == null && afterSemicolon) {
                setup.add(text.substring(start, token.start()));
                start = token.start();
                afterSemicolon = false;
            }
        }
        return new SqlScript(setup, text.substring(start));
    }
}
