import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** Runs a Spark SQL statement for each line of input. Spark's own classes are its class path. */
public final class SparkSql {
  public static void main(String[] arguments) throws Exception {
    PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    SparkSession spark = SparkSession.builder().getOrCreate();
    spark.sparkContext().setLogLevel("ERROR");
    BufferedReader in =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String sql = in.readLine(); sql != null; sql = in.readLine()) {
      try {
        for (org.apache.spark.sql.Row row : spark.sql(sql).collectAsList()) {
          out.println(
              IntStream.range(0, row.size())
                  .mapToObj(i -> text(row.get(i)))
                  .collect(Collectors.joining("|", "row ", "")));
        }
        out.println("done");
      } catch (Exception e) {
        e.printStackTrace();
        out.println("failed " + e.toString().replace('\n', ' '));
      }
    }
    System.exit(0);
  }

  private static String text(Object value) {
    if (value instanceof scala.collection.Seq<?> items) {
      List<?> list = scala.jdk.javaapi.CollectionConverters.asJava(items);
      return list.stream().map(SparkSql::text).toList().toString();
    }
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
  }
}
