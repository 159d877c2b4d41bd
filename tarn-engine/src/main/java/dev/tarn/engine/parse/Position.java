package dev.tarn.engine.parse;

import dev.tarn.core.error.TarnException;
import org.antlr.v4.runtime.Token;

/** A place in a script, counted from 1. */
public record Position(int line, int column) {
  static Position of(Token token) {
    return new Position(token.getLine(), token.getCharPositionInLine() + 1);
  }

  /** The same failure, saying that it happened here. */
  public TarnException locate(TarnException failure) {
    return new TarnException(
        failure.code(), failure, "line %d, column %d: %s", line, column, failure.getMessage());
  }
}
