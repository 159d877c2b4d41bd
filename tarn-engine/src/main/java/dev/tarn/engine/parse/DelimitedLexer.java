package dev.tarn.engine.parse;

import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.Lexer;

/** Reads the tokens whose end no regular expression can find. */
abstract class DelimitedLexer extends Lexer {
  DelimitedLexer(CharStream input) {
    super(input);
  }

  /** Reads from after an opening tag such as {@code $body$} through the same tag again. */
  void readDollarString(int unterminatedType) {
    String tag = getText();
    while (!accept(tag)) {
      if (!advance(unterminatedType)) {
        return;
      }
    }
  }

  /** Reads the rest of a block comment, which may hold others. */
  void readBlockComment(int unterminatedType) {
    int depth = 1;
    while (depth > 0) {
      if (accept("*/")) {
        depth--;
      } else if (accept("/*")) {
        depth++;
      } else if (!advance(unterminatedType)) {
        return;
      }
    }
    setChannel(HIDDEN);
  }

  private boolean advance(int unterminatedType) {
    if (_input.LA(1) == EOF) {
      setType(unterminatedType);
      return false;
    }
    getInterpreter().consume(_input);
    return true;
  }

  private boolean accept(String text) {
    int length = 0;
    for (int i = 0; i < text.length(); i = text.offsetByCodePoints(i, 1)) {
      if (_input.LA(++length) != text.codePointAt(i)) {
        return false;
      }
    }
    for (int i = 0; i < length; i++) {
      getInterpreter().consume(_input);
    }
    return true;
  }
}
