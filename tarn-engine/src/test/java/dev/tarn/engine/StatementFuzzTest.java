package dev.tarn.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Mangles the statements of the SQL scripts. Whatever comes of it must be a result or an error that
 * a user can read. {@code -Dfuzz.statements} and {@code -Dfuzz.seed} set the size and the seed.
 */
class StatementFuzzTest {
  private static final Pattern STATEMENT =
      Pattern.compile(
          "(?m)^(?:CREATE|ALTER|INSERT|UPSERT|UPDATE|DELETE|REFRESH|SHOW|DESCRIBE|SET|OPTIMIZE|VACUUM|EXPLAIN|PREPARE|EXECUTE)\\b.*(?:\\n(?!----).+)*");
  private static final Pattern TOKEN = Pattern.compile("'[^']*'|\\w+|\\S");
  private static final List<String> ODD_TOKENS =
      List.of(
          "'",
          "\"",
          "`",
          "(",
          ")",
          "/*",
          "--",
          "$1",
          "?",
          "$$",
          "\0",
          "\uD800",
          "''",
          "\"\"",
          "NULL",
          "-1",
          "0",
          "99999999999999999999999999999999999999999",
          "1e999",
          "'%s%n'",
          "\"a.b\"",
          "[]",
          "(".repeat(20_000),
          "[".repeat(20_000),
          "NOT ".repeat(20_000));

  @Test
  void noStatementEndsInAFaultOfTarn(@TempDir Path folder) throws IOException {
    Random random = new Random(Long.getLong("fuzz.seed", 1));
    List<List<String>> scripts = scripts();
    Set<String> faults = new TreeSet<>();
    int accepted = 0;
    int tried = 0;
    for (int round = 0; tried < Integer.getInteger("fuzz.statements", 1_500); round++) {
      List<String> script = scripts.get(random.nextInt(scripts.size()));
      try (TestWarehouse warehouse = new TestWarehouse(folder.resolve("w" + round))) {
        for (String statement : script) {
          for (int i = 0; i < 6; i++, tried++) {
            accepted += run(warehouse, mangle(statement, script, random), faults) ? 1 : 0;
          }
          run(warehouse, statement, faults);
        }
      }
    }
    assertThat(faults).isEmpty();
    assertThat(accepted).as("mangled statements that still ran").isBetween(tried / 100, tried / 2);
  }

  private static boolean run(TestWarehouse warehouse, String sql, Set<String> faults) {
    try {
      warehouse.run(sql);
      return true;
    } catch (RuntimeException | StackOverflowError failure) {
      TarnException error = TarnException.from(failure);
      if (error.code() == ErrorCode.INTERNAL) {
        String shown = sql.replaceAll("(.{1,4})\\1{100,}+", "$1...");
        Throwable cause = Objects.requireNonNullElse(error.getCause(), error);
        faults.add(
            cause
                + " at "
                + Stream.of(cause.getStackTrace())
                    .filter(frame -> frame.getClassName().startsWith("dev.tarn"))
                    .findFirst()
                    .orElseThrow()
                + " in: "
                + shown);
      }
      return false;
    }
  }

  private static String mangle(String statement, List<String> script, Random random) {
    List<String> tokens = new ArrayList<>(tokens(statement));
    int at = random.nextInt(tokens.size());
    List<String> others = tokens(script.get(random.nextInt(script.size())));
    switch (random.nextInt(5)) {
      case 0 -> tokens.remove(at);
      case 1 -> tokens.subList(at, tokens.size()).clear();
      case 2 -> tokens.set(at, others.get(random.nextInt(others.size())));
      case 3 -> tokens.set(at, tokens.get(random.nextInt(tokens.size())));
      default -> tokens.set(at, ODD_TOKENS.get(random.nextInt(ODD_TOKENS.size())));
    }
    return String.join(" ", tokens).replaceAll("([<>:|!]) (?=[=>:|])", "$1").replace(" . ", ".");
  }

  private static List<String> tokens(String statement) {
    return TOKEN.matcher(statement).results().map(MatchResult::group).toList();
  }

  private static List<List<String>> scripts() throws IOException {
    List<List<String>> scripts = new ArrayList<>();
    try (Stream<Path> files = Files.list(Path.of("src/test/resources/scripts"))) {
      for (Path file : files.sorted().toList()) {
        scripts.add(
            STATEMENT.matcher(Files.readString(file)).results().map(MatchResult::group).toList());
      }
    }
    return scripts;
  }
}
