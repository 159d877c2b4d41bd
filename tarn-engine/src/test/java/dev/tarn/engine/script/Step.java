package dev.tarn.engine.script;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One step of a script: a line that says what to expect, a statement, and under {@code ----} the
 * expected rows. Empty lines separate steps, and {@code #} starts a comment line.
 */
record Step(int line, String kind, String argument, String sql, List<String> expected) {
  private static final Pattern HEAD =
      Pattern.compile(
          "(statement ok|statement error|notice|query|routed|unrouted|pruned|reopen) ?(.*)");

  private static final Pattern CONDITION = Pattern.compile("(with|without) ([a-z-]+)");

  static List<Step> parse(List<String> lines, Predicate<String> lacks) {
    List<Step> steps = new ArrayList<>();
    List<String> block = new ArrayList<>();
    int start = 0;
    for (int i = 0; i <= lines.size(); i++) {
      String line = i < lines.size() ? lines.get(i) : "";
      if (line.isEmpty() && !block.isEmpty()) {
        Matcher condition = CONDITION.matcher(block.get(0));
        if (!condition.matches()) {
          steps.add(of(start, block));
        } else if (lacks.test(condition.group(2)) == condition.group(1).equals("without")) {
          steps.add(of(start, block.subList(1, block.size())));
        }
        block = new ArrayList<>();
      } else if (!line.isEmpty() && !line.startsWith("#")) {
        start = block.isEmpty() ? i + 1 : start;
        block.add(line);
      }
    }
    return steps;
  }

  List<String> words() {
    return List.of(argument.split(" "));
  }

  private static Step of(int line, List<String> block) {
    Matcher head = HEAD.matcher(block.get(0));
    if (!head.matches()) {
      throw new IllegalArgumentException("line " + line + ": unknown step: " + block.get(0));
    }
    int rule = block.contains("----") ? block.indexOf("----") : block.size();
    return new Step(
        line,
        head.group(1),
        head.group(2),
        String.join("\n", block.subList(1, rule)),
        block.subList(Math.min(rule + 1, block.size()), block.size()));
  }
}
