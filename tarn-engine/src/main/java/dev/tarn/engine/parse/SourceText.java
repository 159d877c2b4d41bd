package dev.tarn.engine.parse;

/**
 * One statement as it was typed, with its comments and without its semicolon.
 *
 * @param line where the text starts in its script, counted from 1, as is the column
 */
public record SourceText(String text, int line, int column) {
  public static SourceText of(String text) {
    return new SourceText(text, 1, 1);
  }
}
