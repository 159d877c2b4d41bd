package dev.tarn.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.table.Names;
import dev.tarn.core.type.Values;
import dev.tarn.server.TestServer;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/** The console in a real browser. */
class ConsoleIT {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";
  private static final String SHOP =
      """
      CREATE TABLE orders (id BIGINT PRIMARY KEY, region STRING, customer INT, amount DECIMAL(10,2),
        placed TIMESTAMP) PARTITIONED BY (month(placed));
      INSERT INTO orders SELECT range, ['north', 'south', 'east'][range % 3 + 1], range % 50,
        (range % 3 + 1) * (range % 977) / 10, TIMESTAMP '2026-01-01' + to_minutes(range * 4) FROM range(60000);
      DELETE FROM orders WHERE id % 10 = 0;
      CHECKPOINT orders;
      CREATE ANALYTICAL VIEW daily AS
      SELECT region, CAST(placed AS DATE) AS day, sum(amount) AS revenue FROM orders GROUP BY 1, 2;
      REFRESH ANALYTICAL VIEW daily""";

  @TempDir static Path profile;
  private static Browser browser;

  @TempDir Path folder;
  private TestServer tarn;

  @BeforeAll
  static void openBrowser() {
    browser = new Browser(profile);
  }

  @AfterAll
  static void closeBrowser() {
    browser.close();
  }

  @AfterEach
  void stop() {
    List<String> complaints = browser.complaints();
    browser.driver.get("about:blank");
    tarn.close();
    assertThat(complaints).isEmpty();
  }

  @Test
  void aNewUserSignsInAndFindsEveryPageByKeyboard() throws IOException {
    tarn = new TestServer(folder, Map.of());
    browser.driver.get(tarn.server.url().toString());
    browser.awaitText("h1", "Sign in");
    browser.press("wrong", Keys.ENTER);
    browser.awaitText("[role=alert]", "password is wrong");
    browser.photograph("sign-in");
    browser.press(TestServer.PASSWORD, Keys.ENTER);
    browser.awaitText("main", "Results appear here", "None yet");
    browser.photograph("empty-sql");
    browser.press(Keys.ESCAPE);
    for (List<String> page :
        List.of(
            List.of("tables", "No tables yet"),
            List.of("views", "No analytical views yet"),
            List.of("advice", "Nothing to recommend"),
            List.of("pipelines", "No pipelines are running"),
            List.of("errors", "No error records"))) {
      browser.press("g" + page.get(0).charAt(0));
      browser.awaitText("main", page.get(1));
      browser.photograph("empty-" + page.get(0));
    }
    browser.press("?");
    browser.awaitText("dialog", "Go to Pipelines");
    browser.photograph("keys");
    browser.press(Keys.ESCAPE);

    String light = browser.all("body").get(0).getCssValue("background-color");
    browser.all("#theme").get(0).sendKeys(Keys.ENTER);
    browser.driver.navigate().refresh();
    browser.awaitText("#theme", "Light theme");
    assertThat(browser.all("body").get(0).getCssValue("background-color")).isNotEqualTo(light);
    browser.all("#leave").get(0).sendKeys(Keys.ENTER);
    browser.awaitText("h1", "Sign in");
  }

  @Test
  void aQueryShowsItsRowsItsChartAndItsViewAndAdviceCreatesOne() throws IOException {
    signIn("tarn", SHOP);
    run(
        "SELECT region, date_trunc('month', placed) AS month, sum(amount) AS revenue\nFROM orders GROUP BY 1, 2 ORDER BY 2, 1");
    browser.awaitText("#results", "Answered by view daily", "18 rows");
    browser.photograph("sql-grid");
    browser.click("Chart");
    browser.awaitCount(".chart .line", 3);
    browser.photograph("sql-chart");

    run(
        "SELECT customer::STRING AS customer, max(amount) AS largest FROM orders GROUP BY customer ORDER BY 2");
    browser.awaitText("#results", "No view used");
    browser.awaitCount(".chart .mark", 45);
    browser.photograph("sql-bars");
    browser.click("Grid");
    run("SELECT 9007199254740993, 0.10::DECIMAL(9,2), NULL, [1, 2]; FROM missing");
    browser.awaitText("#results", "9007199254740993 0.10 NULL [1, 2]", "TABLE_NOT_FOUND");
    browser.photograph("sql-error");
    run("SELECT max(hash(range)) FROM range(1e15::BIGINT)");
    browser.awaitText("footer:has(#run)", "Stop");
    browser.click("Stop");
    browser.awaitText("#results", "CANCELLED");

    go("advice");
    browser.awaitText("main", "CREATE ANALYTICAL VIEW");
    browser.photograph("advice");
    browser.click("Create");
    browser.awaitText("#toasts", "is created");
    go("views");
    browser.awaitCount("main .chip.good", 2);
    browser.awaitText("[data-key=daily]", "Fresh", "Queries answered\n1");
    browser.photograph("views");
  }

  @Test
  void aTableIsDrawnAndOptimized() throws IOException {
    signIn("tarn", SHOP);
    go("tables");
    browser.awaitText("[data-key=orders]", "54,000", "10%");
    browser.photograph("tables");
    browser.click("orders");
    browser.awaitCount("#buckets .mark", 8);
    browser.awaitCount("#partitions tbody tr", 6);
    browser.photograph("table");
    browser.click("Optimize");
    browser.awaitText(".figures", "Deleted share\n0%");
    browser.click("Query");
    browser.awaitText("#results", "100 rows");
  }

  @Test
  void aPipelineIsChartedAndItsErrorRecordIsReplayed() throws IOException {
    Path log = Files.writeString(folder.resolve("log.json"), "");
    Path pipeline =
        Files.writeString(
            folder.resolve("shop.yaml"), "source: log.json\ntable: t\nmap: {/qty: n}");
    signIn("tarn", "CREATE TABLE t (id INT PRIMARY KEY, n INT)", pipeline);
    Files.writeString(
        log,
        "{\"id\":1,\"qty\":1}\n{\"id\":2,\"qty\":5000000000}\n{\"id\":\"x\"}\n",
        StandardOpenOption.APPEND);
    browser.awaitText("[data-key=shop]", "Running", "Changes applied\n1", "Records set aside\n2");
    browser.awaitCount(".chart", 2);
    browser.photograph("pipelines");

    go("errors");
    browser.awaitText("main", "VALUE_OUT_OF_RANGE", "5000000000");
    browser.photograph("errors");
    tarn.sql("ALTER TABLE t ALTER COLUMN n TYPE BIGINT");
    browser.click("Replay all");
    browser.awaitText("#toasts", "1 change applied. 1 record failed again.");
    assertThat(tarn.sql("SELECT n FROM t WHERE id = 2")).isEqualTo("[[5000000000]]");
    browser.click("Discard");
    browser.awaitText("dialog", "Discard 1 record?");
    browser.click("Discard");
    browser.awaitText("main", "No error records");
  }

  @Test
  void storedTextStaysTextOnEveryPageAndAReaderGetsNoButtonsToChangeIt() {
    String name = Names.quote(MARKUP);
    signIn(
        "ann",
        """
        CREATE USER ann PASSWORD 'ann secret' ROLE reader;
        CREATE TABLE %1$s (%1$s STRING, n INT) PARTITIONED BY (%1$s);
        INSERT INTO %1$s VALUES (%2$s, 1); CHECKPOINT;
        CREATE ANALYTICAL VIEW "<b>view</b>" AS SELECT %1$s, sum(n) AS n FROM %1$s GROUP BY 1"""
            .formatted(name, Values.quote(MARKUP)));
    tarn.post(
            "/api/records?table=" + URLEncoder.encode(MARKUP, StandardCharsets.UTF_8),
            "{\"n\":\"" + MARKUP + "\"}")
        .ok();
    run("FROM " + name);
    browser.awaitText("#results tbody", MARKUP);
    browser.click("Chart");
    browser.awaitCount(".chart .mark", 1);
    assertThat(browser.all("main img, main b")).isEmpty();
    for (String page : List.of("views", "errors", "tables")) {
      go(page);
      browser.awaitText("[data-page=" + page + "]", MARKUP);
      assertThat(browser.all("main img, main b")).isEmpty();
      assertThat(browser.all("main button"))
          .extracting(WebElement::getText)
          .isSubsetOf("Query", "Reload");
    }
    browser.click(MARKUP);
    browser.awaitText("#partitions", MARKUP);
    assertThat(browser.all("main img")).isEmpty();
  }

  private void signIn(String user, String script, Path... pipelines) {
    tarn = new TestServer(folder.resolve("w"), Map.of(), pipelines);
    tarn.sql(script);
    browser.driver.get(tarn.server.consoleLink(user).get().toString());
    browser.awaitText("h1", "Pipelines");
    assertThat(browser.driver.getCurrentUrl()).doesNotContain("token");
  }

  private void go(String page) {
    browser.all("nav a[href='#/" + page + "']").get(0).click();
    browser.awaitCount("[data-page=" + page + "]", 1);
  }

  private void run(String sql) {
    go("sql");
    browser
        .all("#editor")
        .get(0)
        .sendKeys(Keys.chord(Keys.CONTROL, "a"), sql, Keys.chord(Keys.CONTROL, Keys.ENTER));
  }
}
