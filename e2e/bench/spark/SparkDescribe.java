import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Writes FOLDER.spark beside each folder of Parquet files: the types and rows that Spark sees with default options. */
public final class SparkDescribe {
    private SparkDescribe() {}

    public static void main(String[] folders) throws IOException {
        SparkSession spark = SparkWorkloads.localSession("1");
        for (String folder : folders) {
            List<String> lines = new ArrayList<>();
            try {
                Dataset<Row> table = spark.read().parquet(folder);
                table.schema().foreach(field -> lines.add(field.name() + " " + field.dataType().catalogString()));
                table.selectExpr("CAST(struct(*) AS STRING)").collectAsList().stream()
                        .map(row -> row.getString(0))
                        .sorted()
                        .forEach(lines::add);
            } catch (Exception e) {
                lines.add(0, "unreadable: " + e.getMessage());
            }
            Files.write(Path.of(folder + ".spark"), lines);
        }
        spark.stop();
    }
}
