import org.apache.spark.sql.SparkSession;

/** The batch workloads in Spark SQL, with schemas given so that it reads each file once. */
public final class SparkWorkloads {
    private SparkWorkloads() {}

    public static void main(String[] arguments) {
        String workload = arguments[0];
        SparkSession spark = localSession(arguments[1]);
        spark.sql(query(spark, workload)).write().json("out/" + workload);
        spark.stop();
    }

    static SparkSession localSession(String threads) {
        return SparkSession.builder()
                .master("local[" + threads + "]")
                .config("spark.sql.shuffle.partitions", "100")
                .config("spark.sql.adaptive.enabled", "true")
                .config("spark.ui.enabled", "false")
                .config("spark.log.level", "WARN")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .getOrCreate();
    }

    private static String query(SparkSession spark, String workload) {
        if (workload.equals("wordcount")) {
            spark.read().text("text").createOrReplaceTempView("lines");
            return "SELECT word, count(*) total FROM (SELECT explode(split(value, ' ')) word FROM lines) GROUP BY word";
        }
        table(spark, "orders", "id STRING, customer STRING, cents BIGINT");
        if (workload.equals("groupby")) {
            return "SELECT customer, sum(cents) cents, count(*) orders FROM orders GROUP BY customer";
        }
        table(spark, "customers", "customer STRING, region STRING");
        return "SELECT region, sum(cents) cents, count(*) orders FROM orders JOIN customers USING (customer)"
                + " GROUP BY region";
    }

    private static void table(SparkSession spark, String folder, String schema) {
        spark.read().schema(schema).option("header", true).csv(folder).createOrReplaceTempView(folder);
    }
}
