package dev.tarn.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.server.TestServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.NoSuchElementException;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;

/** Headless Chromium from the PATH. Naming both programs keeps Selenium from fetching its own. */
final class Browser implements AutoCloseable {
  final ChromeDriver driver;

  Browser(Path profile) {
    ChromeOptions options = new ChromeOptions().setBinary(onPath("chromium"));
    options.addArguments(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--window-size=1280,900",
        "--user-data-dir=" + profile);
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    LoggingPreferences logs = new LoggingPreferences();
    logs.enable(LogType.BROWSER, Level.WARNING);
    options.setCapability(ChromeOptions.LOGGING_PREFS, logs);
    this.driver =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build(),
            options);
  }

  /** Presses keys, wherever the focus is. */
  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  /** Presses the first button or link with this text, once there is one. */
  void click(String label) {
    await(
        () ->
            driver
                .findElement(
                    By.xpath(
                        "(//dialog//button | //main[not(//dialog)]//*[self::button or self::a])[normalize-space() = '"
                            + label
                            + "']"))
                .click());
  }

  void awaitText(String selector, String... texts) {
    await(() -> assertThat(driver.findElement(By.cssSelector(selector)).getText()).contains(texts));
  }

  void awaitCount(String selector, int count) {
    await(() -> assertThat(all(selector)).hasSize(count));
  }

  List<WebElement> all(String selector) {
    return driver.findElements(By.cssSelector(selector));
  }

  /** What scripts and the page's policy have complained of since the last call. */
  List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .filter(message -> !message.contains("responded with a status of 40"))
        .toList();
  }

  /** With {@code -Dconsole.screenshots=FOLDER}, saves the page there in both themes. */
  void photograph(String name) throws IOException {
    String folder = System.getProperty("console.screenshots");
    for (String theme : folder == null ? List.<String>of() : List.of("dark", "light")) {
      driver.executeScript("document.documentElement.dataset.theme = arguments[0]", theme);
      Files.write(
          Path.of(folder, name + "-" + theme + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }
  }

  @Override
  public void close() {
    driver.quit();
  }

  private static void await(Runnable step) {
    TestServer.eventually(
        () -> {
          try {
            step.run();
          } catch (NoSuchElementException | StaleElementReferenceException notYet) {
            throw new AssertionError(notYet);
          }
        });
  }

  private static File onPath(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
        .map(folder -> new File(folder, program))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(() -> new AssertionError(program + " is not on the PATH"));
  }
}
