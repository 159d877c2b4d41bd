package dev.tarn.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tarn.core.type.Values;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A real retailer's data, which is kept beside the checkout and not in it. */
class RetailTest extends WarehouseTest {
  private static final Path RETAIL =
      Path.of(System.getProperty("tarn.shared", "../../shared"), "data", "retail").toAbsolutePath();

  @BeforeAll
  static void needsTheData() {
    assumeTrue(Files.isDirectory(RETAIL), RETAIL + " is absent");
  }

  @Test
  void afterEachLogTheTableEqualsPostgresDump() {
    warehouse.create(
        "sales",
        "seq_id BIGINT KEY; invoice STRING NOT NULL; stock_code STRING; description STRING; quantity INT;"
            + " sold_at TIMESTAMP; unit_price DECIMAL(10,3); custid INT; country STRING");
    for (int log = 1; log <= 2; log++) {
      Summary summary =
          warehouse.ingest(
              "--table sales --change-log-format debezium",
              RETAIL.resolve("debezium-" + log + ".jsonl.gz"));
      String dump = Values.quote(RETAIL.resolve("postgres-after-" + log + ".csv.gz").toString());

      assertThat(summary.errors()).isZero();
      assertThat(warehouse.rows("sales"))
          .hasSizeGreaterThan(37_000)
          .isEqualTo(
              warehouse.query(
                  "sales",
                  "FROM read_csv(" + dump + ", all_varchar = true, allow_quoted_nulls = false)"));
    }
  }

  @Test
  void theDailyFilesMakeATableThatHoldsEveryCell() {
    warehouse.ingest("--table lines --create", RETAIL.resolve("csv"));

    assertThat(warehouse.columns("lines"))
        .isEqualTo(
            "InvoiceNo STRING; StockCode STRING; Description STRING; Quantity BIGINT; InvoiceDate TIMESTAMP;"
                + " UnitPrice DOUBLE; CustomerID BIGINT; Country STRING");
    String files = Values.quote(RETAIL.resolve("csv/*.csv").toString());
    assertThat(warehouse.rows("lines"))
        .hasSize(42_481)
        .isEqualTo(
            warehouse.query(
                "lines",
                "SELECT * REPLACE (CustomerID::DOUBLE::BIGINT AS CustomerID) FROM read_csv("
                    + files
                    + ", all_varchar = true)"));
  }
}
