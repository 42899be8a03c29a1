package dev.bellows.model.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bellows.fuzz.Fuzz;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypeTextTest {
    private static final String STORED =
            "OPEN STRUCT(\"a \"\"b\"\"\"? DECIMAL(5,2)?[], \"m\" MAP(VARCHAR, STRUCT(\"t\" INSTANT)), \"e\" STRUCT())";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            TIMESTAMP WITH TIME ZONE[]       | TIMESTAMP WITH TIME ZONE[]
            STRUCT(a INTEGER, "b, c" DATE[]) | STRUCT("a" INTEGER, "b, c" DATE[])
            FLOAT[3]                         | FLOAT[]
            ENUM('a)', 'it''s')              | VARCHAR
            MAP(UUID, DECIMAL(10,3))         | MAP(UUID, DECIMAL(10,3))
            """)
    void readsTypesAsDuckDbDescribesThem(String described, String held) {
        assertThat(TypeText.sql(TypeText.parse(described))).isEqualTo(held);
    }

    @Test
    void aStoredSchemaKeepsWhatSqlCannotSay() {
        TableSchema schema = TypeText.parseSchema(STORED);

        assertThat(schema.columns().get(0))
                .isEqualTo(new Column("a \"b\"", new DataType.ListOf(new DataType.Decimal(5, 2, true)), true));
        assertThat(TypeText.stored(schema)).isEqualTo(STORED);
    }

    @Test
    void refusesDamagedText() {
        Fuzz.text(STORED)
                .inserting("STRUCT(", "MAP(", "DECIMAL(", "?")
                .allowing(IllegalArgumentException.class)
                .run(text -> {
                    TableSchema schema = TypeText.parseSchema(text);
                    assertThat(TypeText.parseSchema(TypeText.stored(schema))).isEqualTo(schema);
                });
    }
}
