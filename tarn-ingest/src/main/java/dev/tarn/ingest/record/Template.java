package dev.tarn.ingest.record;

import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A parsed JSON record that others are expected to resemble: the same text, but for the scalars in
 * its holes. Such a record needs only its holes parsed, and has its fields at the same nodes.
 */
public final class Template {
  private static final int MEMO_SIZE = 256;
  private static final int SHORT = 2 * Long.BYTES;

  /** The record, with its text first in its bytes. */
  final InputRecord model;

  /** The nodes that are holes, in order. */
  final int[] holes;

  final int lineBreaks;
  final boolean ascii;

  private final int[] scalars;

  /** Where the fixed text before each hole starts and ends, and then that after the last. */
  private final int[] fixed;

  /** For each fixed text that is short: its first two words, each with a mask for its length. */
  private final long[] words;

  private final @Nullable Name[] memoNames = new Name[MEMO_SIZE];
  private final int[] memoObjects = new int[MEMO_SIZE];
  private final int[] memoFields = new int[MEMO_SIZE];

  private Template(InputRecord model, int[] scalars, BitSet holeNodes, int lineBreaks) {
    this.model = model;
    this.scalars = scalars;
    this.lineBreaks = lineBreaks;
    this.holes = holeNodes.stream().toArray();
    this.fixed = new int[2 * holes.length + 2];
    for (int hole = 0; hole < holes.length; hole++) {
      fixed[2 * hole + 1] = scalars[2 * holes[hole]];
      fixed[2 * hole + 2] = scalars[2 * holes[hole] + 1];
    }
    fixed[fixed.length - 1] = model.rawLength();
    this.words = new long[2 * fixed.length];
    boolean plain = true;
    for (int i = 0; i < fixed.length; i += 2) {
      for (int at = 0; at < Math.min(fixed[i + 1] - fixed[i], SHORT); at++) {
        int word = 2 * i + 2 * (at / Long.BYTES);
        words[word] |= (model.bytes()[fixed[i] + at] & 0xffL) << (at % Long.BYTES * Byte.SIZE);
        words[word + 1] |= 0xffL << (at % Long.BYTES * Byte.SIZE);
      }
      plain &= Words.isAscii(model.bytes(), fixed[i], fixed[i + 1]);
    }
    this.ascii = plain;
  }

  /** A template without holes, from a record that has just been parsed from standard JSON. */
  static Template of(InputRecord parsed, int lineBreaks) {
    InputRecord model = parsed.duplicate();
    return new Template(model, locateScalars(model), new BitSet(), lineBreaks);
  }

  /** This template with holes wherever another's scalars differ, or null if more than those do. */
  @Nullable Template widenedTo(Template other) {
    if (other.model.nodeCount() != model.nodeCount()) {
      return null;
    }
    BitSet wider = new BitSet();
    Arrays.stream(holes).forEach(wider::set);
    int mine = 0;
    int theirs = 0;
    for (int node = 0; node < model.nodeCount(); node++) {
      if (model.kind(node).isContainer() != other.model.kind(node).isContainer()) {
        return null;
      }
      if (!model.kind(node).isContainer()) {
        if (!same(mine, scalars[2 * node], other, theirs, other.scalars[2 * node])) {
          return null;
        }
        mine = scalars[2 * node + 1];
        theirs = other.scalars[2 * node + 1];
        if (!same(scalars[2 * node], mine, other, other.scalars[2 * node], theirs)) {
          wider.set(node);
        }
      }
    }
    return same(mine, model.rawLength(), other, theirs, other.model.rawLength())
        ? new Template(model, scalars, wider, lineBreaks)
        : null;
  }

  /** Whether a node, and all in it, is the same in every record of this template. */
  public boolean isFixed(int node) {
    if (node < 0 || node >= model.nodeCount()) {
      return false;
    }
    int next = Arrays.binarySearch(holes, node);
    return next < 0 && (~next == holes.length || holes[~next] >= model.subtreeEnd(node));
  }

  /**
   * Where the fixed text before a hole ends, if the source has it here and goes on. Otherwise -1.
   */
  int skipFixed(int hole, byte[] source, int at, int limit) {
    int start = fixed[2 * hole];
    int length = fixed[2 * hole + 1] - start;
    if (length >= limit - at) {
      return -1;
    }
    boolean same =
        (length <= SHORT && at <= source.length - SHORT)
            ? (((Words.at(source, at) ^ words[4 * hole]) & words[4 * hole + 1])
                    | ((Words.at(source, at + Long.BYTES) ^ words[4 * hole + 2])
                        & words[4 * hole + 3]))
                == 0
            : Arrays.equals(source, at, at + length, model.bytes(), start, start + length);
    return same ? at + length : -1;
  }

  int field(int object, Name name) {
    int slot = (name.hash + object * 31) & (MEMO_SIZE - 1);
    if (!name.equals(memoNames[slot]) || memoObjects[slot] != object) {
      memoNames[slot] = name;
      memoObjects[slot] = object;
      memoFields[slot] = model.field(object, name);
    }
    return memoFields[slot];
  }

  private boolean same(int from, int to, Template other, int otherFrom, int otherTo) {
    return Arrays.equals(model.bytes(), from, to, other.model.bytes(), otherFrom, otherTo);
  }

  /** For each node that is a scalar, where its text starts and ends, quotes included. */
  private static int[] locateScalars(InputRecord model) {
    byte[] text = model.bytes();
    int[] ranges = new int[2 * model.nodeCount()];
    int node = 0;
    int at = 0;
    while (at < model.rawLength()) {
      int start = at;
      byte first = text[at++];
      if (first == ':') {
        // The string before was a name.
        node--;
      } else if (first == '{' || first == '[') {
        node++;
      } else if (!isPunctuation(first)) {
        while (first == '"' ? text[at] != '"' : !isPunctuation(text[at])) {
          at += text[at] == '\\' ? 2 : 1;
        }
        at += first == '"' ? 1 : 0;
        ranges[2 * node] = start;
        ranges[2 * node++ + 1] = at;
      }
    }
    return ranges;
  }

  private static boolean isPunctuation(byte character) {
    return " \t\r\n,]}".indexOf(character) >= 0;
  }
}
