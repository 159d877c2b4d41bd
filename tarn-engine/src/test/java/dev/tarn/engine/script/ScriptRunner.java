package dev.tarn.engine.script;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.duckdb.Rows;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs a script's steps on a warehouse.
 *
 * <ul>
 *   <li>{@code statement ok}; {@code statement error PATTERN}, matched with the code and message;
 *       {@code notice PATTERN}, which succeeds with such a notice ({@code ^$} for none).
 *   <li>{@code query [ordered]} compares rows.
 *   <li>{@code routed VIEW [ordered]} also wants that view in use, and the same rows, names and
 *       types with routing off. {@code unrouted [PATTERN]} wants no view, for such a reason.
 *   <li>{@code pruned TABLE SHARE} also wants at most that share of the table's files read.
 *   <li>{@code reopen} closes the warehouse and opens it again, with a new session.
 * </ul>
 *
 * <p>A first line {@code with FEATURE} leaves a step out where the target lacks that feature, and
 * {@code without FEATURE} runs it only there, to check the refusal.
 */
public final class ScriptRunner {
  private static final Pattern FILES = Pattern.compile("(\\d+) of (\\d+) (?:files|tablets)");

  private final ScriptTarget warehouse;

  public ScriptRunner(ScriptTarget warehouse) {
    this.warehouse = warehouse;
  }

  /** Runs one of {@link Scripts#names}. */
  public void run(String name) {
    run(name, Scripts.lines(name));
  }

  public void run(String name, List<String> lines) {
    for (Step step : Step.parse(lines, warehouse::lacks)) {
      try {
        run(step);
      } catch (AssertionError | RuntimeException failure) {
        throw new AssertionError(
            name + ":" + step.line() + ": " + step.sql() + "\n" + failure.getMessage(), failure);
      }
    }
  }

  private void run(Step step) {
    warehouse.notices().clear();
    switch (step.kind()) {
      case "statement ok" -> answer(step.sql());
      case "statement error" -> assertFails(step);
      case "notice" -> {
        answer(step.sql());
        assertThat(String.join("\n", warehouse.notices()))
            .containsPattern(pattern(step.argument()));
      }
      case "reopen" -> warehouse.reopen();
      case "routed" -> assertRouted(step);
      case "unrouted" -> assertUnrouted(step);
      case "pruned" -> assertPruned(step);
      default -> assertRows(step);
    }
  }

  private Answer assertRows(Step step) {
    Answer answer = answer(step.sql());
    answer.assertRows(
        step.expected().stream().map(line -> List.of(line.split("\\|", -1))).toList(),
        step.words().contains("ordered"));
    return answer;
  }

  private void assertFails(Step step) {
    try {
      answer(step.sql());
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.INTERNAL) {
        throw failure;
      }
      assertThat(failure.code() + ": " + failure.getMessage())
          .containsPattern(pattern(step.argument()));
      return;
    }
    throw new AssertionError("the statement should fail");
  }

  private void assertRouted(Step step) {
    planDetail(step, "view");
    Answer routed = assertRows(step);
    answer("SET view_routing = off");
    Answer direct = answer(step.sql());
    answer("SET view_routing = on");
    assertThat(routed.columns()).isEqualTo(direct.columns());
    routed.assertRows(direct.withTolerance(), step.words().contains("ordered"));
  }

  private void assertUnrouted(Step step) {
    List<List<String>> plan = plan(step);
    assertThat(plan).noneMatch(row -> row.get(0).equals("view"));
    String reasons =
        plan.stream()
            .filter(row -> row.get(0).equals("skipped"))
            .map(row -> row.get(1) + ": " + row.get(2))
            .collect(joining("\n"));
    assertThat(reasons).containsPattern(pattern(step.argument()));
    assertRows(step);
  }

  private void assertPruned(Step step) {
    String detail = planDetail(step, "scan");
    Matcher files = FILES.matcher(detail);
    assertThat(files.find()).as(detail).isTrue();
    double total = Double.parseDouble(files.group(2));
    assertThat(total).as(detail).isPositive();
    assertThat(Double.parseDouble(files.group(1)))
        .as(detail)
        .isLessThanOrEqualTo(Double.parseDouble(step.words().get(1)) * total);
    assertRows(step);
  }

  private String planDetail(Step step, String kind) {
    String name = step.words().get(0);
    List<List<String>> plan = plan(step);
    return plan.stream()
        .filter(row -> row.get(0).equals(kind))
        .filter(row -> row.get(1).equals(name) || row.get(1).endsWith("." + name))
        .map(row -> row.get(2))
        .findFirst()
        .orElseThrow(() -> new AssertionError("no " + kind + " step for " + name + " in " + plan));
  }

  private List<List<String>> plan(Step step) {
    return answer("EXPLAIN " + step.sql()).rows().stream()
        .filter(row -> !row.get(0).equals("plan"))
        .toList();
  }

  private Answer answer(String sql) {
    try (Rows result = warehouse.execute(sql)) {
      return Answer.read(result);
    }
  }

  private static Pattern pattern(String text) {
    return Pattern.compile(text, Pattern.CASE_INSENSITIVE);
  }
}
