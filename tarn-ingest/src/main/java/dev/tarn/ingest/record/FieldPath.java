package dev.tarn.ingest.record;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A place in a record, as StreamSets spells it: {@code /a/b}, {@code /list[0]}, {@code /'a/b'}. */
public final class FieldPath {
  private static final Pattern STEP =
      Pattern.compile(
          "\\G(?:/'((?:[^'\\\\]|\\\\\\\\'(?![/\\[]|$)|\\\\.)*+)'|/\"((?:[^\"\\\\]|\\\\.)*+)\""
              + "|/([^/\\[]+)|/?\\[(\\d{1,9})\\])");

  private final List<Name> steps;

  private FieldPath(List<Name> steps) {
    this.steps = steps;
  }

  /** Reads a path. The first slash may be left out. */
  public static FieldPath parse(String text) {
    String path = text.startsWith("/") || text.startsWith("[") ? text : "/" + text;
    List<Name> steps = new ArrayList<>();
    Matcher step = STEP.matcher(path);
    int end = 0;
    while (step.find()) {
      String quoted = step.group(1) != null ? step.group(1) : step.group(2);
      steps.add(
          Name.of(
              quoted != null
                  ? quoted.replaceAll("\\\\\\\\(')|\\\\(.)", "$1$2")
                  : step.group(step.group(3) != null ? 3 : 4)));
      end = step.end();
    }
    if (end < path.length() && !path.equals("/")) {
      throw new TarnException(
          ErrorCode.INVALID_OPTION,
          "%s is not a field path: write it like /name, /address/city or /tags[0]",
          text);
    }
    return new FieldPath(steps);
  }

  public static FieldPath of(List<String> steps) {
    return new FieldPath(steps.stream().map(Name::of).toList());
  }

  public int length() {
    return steps.size();
  }

  /** A field's name, or an item's number. */
  public String step(int index) {
    return steps.get(index).toString();
  }

  public boolean startsWith(FieldPath prefix) {
    return prefix.length() <= length()
        && IntStream.range(0, prefix.length()).allMatch(i -> step(i).equals(prefix.step(i)));
  }

  public FieldPath withoutFirst(int count) {
    return new FieldPath(steps.subList(count, steps.size()));
  }

  public FieldPath first(int count) {
    return new FieldPath(steps.subList(0, count));
  }

  public FieldPath then(String step) {
    return new FieldPath(Stream.concat(steps.stream(), Stream.of(Name.of(step))).toList());
  }

  /** The node at this path below another. A name in another letter case will do. */
  public int find(InputRecord record, int from) {
    int node = from;
    for (int i = 0; i < steps.size() && node != InputRecord.NONE; i++) {
      int exact = record.field(node, steps.get(i));
      node = exact != InputRecord.NONE ? exact : nearest(record, node, step(i));
    }
    return node;
  }

  private static int nearest(InputRecord record, int parent, String step) {
    boolean array = record.is(parent, NodeKind.ARRAY);
    int[] children = record.children(parent);
    for (int i = 0; i < children.length; i++) {
      if (step.equalsIgnoreCase(array ? Integer.toString(i) : record.name(children[i]))) {
        return children[i];
      }
    }
    return InputRecord.NONE;
  }

  @Override
  public String toString() {
    return steps.stream().map(Name::toString).collect(joining("/", "/", ""));
  }
}
