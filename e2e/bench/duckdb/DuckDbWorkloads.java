import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** The batch workloads as plain queries in one DuckDB, with schemas given so that it reads each file once. */
public final class DuckDbWorkloads {
    private static final String LINES = csv("text", false, "line: 'VARCHAR'");
    private static final String ORDERS = csv("orders", true, "id: 'VARCHAR', customer: 'VARCHAR', cents: 'BIGINT'");
    private static final String CUSTOMERS = csv("customers", true, "customer: 'VARCHAR', region: 'VARCHAR'");

    private DuckDbWorkloads() {}

    public static void main(String[] arguments) throws IOException, SQLException {
        String workload = arguments[0];
        Path out = Files.createDirectories(Path.of("out", workload));
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = connection.createStatement()) {
            statement.execute("SET threads = " + arguments[1]);
            statement.execute("COPY (%s) TO '%s/part-0.jsonl' (FORMAT json)".formatted(query(workload), out));
        }
        Files.createFile(out.resolve("_SUCCESS"));
    }

    private static String query(String workload) {
        return switch (workload) {
            case "wordcount" ->
                "SELECT word, count(*) total FROM (SELECT unnest(string_split(line, ' ')) word FROM " + LINES + ")"
                        + " GROUP BY word";
            case "groupby" -> "SELECT customer, sum(cents) cents, count(*) orders FROM " + ORDERS + " GROUP BY customer";
            case "join" ->
                "SELECT region, sum(cents) cents, count(*) orders FROM " + ORDERS + " JOIN " + CUSTOMERS
                        + " USING (customer) GROUP BY region";
            default -> throw new IllegalArgumentException("no workload is called " + workload);
        };
    }

    private static String csv(String folder, boolean header, String columns) {
        return "read_csv('%s/*', auto_detect = false, header = %s, columns = {%s})".formatted(folder, header, columns);
    }
}
