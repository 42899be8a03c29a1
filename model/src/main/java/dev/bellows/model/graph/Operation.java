package dev.bellows.model.graph;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a step does. Maps iterate in the order of their keys. Plans store the names of these records. */
public sealed interface Operation {

    /**
     * Reads a file, folder or glob. A null format, delimiter or header is worked out for each file.
     *
     * @param encoding of text without a byte-order mark; null for UTF-8
     * @param quote one character, or empty for none; null for {@code "}
     * @param escape what may stand before a quote inside quotes, besides a second quote
     */
    record ReadFiles(
            String path,
            @Nullable Format format,
            Map<String, ColumnType> columns,
            @Nullable Character delimiter,
            @Nullable Boolean header,
            @Nullable String encoding,
            @Nullable String quote,
            @Nullable Character escape)
            implements Operation {
        public ReadFiles {
            columns = Sorted.copyOf(columns);
        }

        public ReadFiles(
                String path,
                @Nullable Format format,
                Map<String, ColumnType> columns,
                @Nullable Character delimiter,
                @Nullable Boolean header) {
            this(path, format, columns, delimiter, header, null, null, null);
        }
    }

    record ReadTopic(String topic, Format format, Map<String, ColumnType> columns, Start start) implements Operation {
        public ReadTopic {
            columns = Sorted.copyOf(columns);
        }

        public enum Start {
            @JsonProperty("Earliest")
            EARLIEST,
            @JsonProperty("Latest")
            LATEST
        }
    }

    /** Exactly one of {@code count} and {@code rate} (records a second) is set. Both are the whole vertex's. */
    record Generate(@Nullable Long count, @Nullable Double rate, Map<String, Expression> fields) implements Operation {
        public Generate {
            fields = Sorted.copyOf(fields);
        }
    }

    record Filter(Expression condition) implements Operation {}

    /** Every expression sees the record as it came in. */
    record SetFields(Map<String, Expression> fields) implements Operation {
        public SetFields {
            fields = Sorted.copyOf(fields);
        }
    }

    record Select(List<String> fields) implements Operation {
        public Select {
            fields = List.copyOf(fields);
        }
    }

    record Explode(String field, Expression from) implements Operation {}

    /** An empty key makes one group, which the checks allow only in a vertex with one task. */
    record Aggregate(
            List<String> key,
            Map<String, Aggregation> fields,
            @Nullable Window window) implements Operation {
        public Aggregate {
            key = List.copyOf(key);
            fields = Sorted.copyOf(fields);
        }
    }

    /**
     * Matches the step's first input with its second. Empty keys match every pair, as Cartesian edges ask.
     *
     * @param within set when both inputs are streams
     * @param rightPrefix empty unless the user set one
     */
    record Join(
            List<String> leftKey,
            List<String> rightKey,
            Kind kind,
            @Nullable Duration within,
            String rightPrefix) implements Operation {
        public Join {
            leftKey = List.copyOf(leftKey);
            rightKey = List.copyOf(rightKey);
        }

        public enum Kind {
            @JsonProperty("Inner")
            INNER,
            @JsonProperty("Left")
            LEFT
        }
    }

    /**
     * Runs a program.
     *
     * @param key its input's, or empty
     * @param timeout how long it may keep the step waiting while it neither reads nor prints
     */
    record Exec(List<String> command, Format format, Protocol protocol, List<String> key, Duration timeout)
            implements Operation {
        public Exec {
            command = List.copyOf(command);
            key = List.copyOf(key);
        }

        public enum Protocol {
            @JsonProperty("Pipe")
            PIPE,
            @JsonProperty("Reply")
            REPLY
        }
    }

    /** The manifest's {@code java} step. {@code key} is its input's, or empty. */
    record UserClass(String className, Map<String, String> config, List<String> key) implements Operation {
        public UserClass {
            config = Sorted.copyOf(config);
            key = List.copyOf(key);
        }
    }

    /** Each of the step's inputs is a table under its own name; its only input, or the step before it, is also {@code input}. */
    record Sql(String query) implements Operation {}

    record WriteFiles(
            String path,
            Format format,
            List<String> partitionBy,
            IfExists ifExists,
            @Nullable Boolean escapeFormulas) implements Operation {
        public WriteFiles {
            partitionBy = List.copyOf(partitionBy);
        }

        public WriteFiles(String path, Format format, List<String> partitionBy, IfExists ifExists) {
            this(path, format, partitionBy, ifExists, null);
        }

        public FormulaEscape formulaEscape() {
            return FormulaEscape.of(escapeFormulas);
        }

        public enum IfExists {
            @JsonProperty("Fail")
            FAIL,
            @JsonProperty("Replace")
            REPLACE,
            @JsonProperty("ReplacePartitions")
            REPLACE_PARTITIONS,
            @JsonProperty("ReplaceAll")
            REPLACE_ALL,
            @JsonProperty("Append")
            APPEND;

            public boolean removesFiles() {
                return this != FAIL && this != APPEND;
            }
        }
    }

    record WriteTopic(String topic, Format format, List<String> key) implements Operation {
        public WriteTopic {
            key = List.copyOf(key);
        }
    }

    /** A write to {@code "-"}: standard output. */
    record Print(Format format, @Nullable Boolean escapeFormulas) implements Operation {
        public Print(Format format) {
            this(format, null);
        }

        public FormulaEscape formulaEscape() {
            return FormulaEscape.of(escapeFormulas);
        }
    }
}
