package dev.bellows.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 1",
                "SELECT 1; -- done; really",
                "SELECT ';', \"a;b\" /* ; x */, $q$; '$q$, 'it''s; so';\n"
            })
    void onlyASemicolonBetweenStatementsCuts(String query) {
        assertThat(Script.of(query)).isEqualTo(new Script("", query));
        assertThat(Script.of("CREATE MACRO f(x) AS x; " + query))
                .isEqualTo(new Script("CREATE MACRO f(x) AS x; ", query));
    }
}
