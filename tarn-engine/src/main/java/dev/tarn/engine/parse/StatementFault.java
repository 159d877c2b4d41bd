package dev.tarn.engine.parse;

import com.google.errorprone.annotations.FormatMethod;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.util.Locale;
import org.antlr.v4.runtime.Token;

/** A fault that the parser can point at. */
final class StatementFault extends RuntimeException {
  private final ErrorCode code;
  private final Position position;

  @FormatMethod
  StatementFault(ErrorCode code, Token token, String format, Object... arguments) {
    super(String.format(Locale.ROOT, format, arguments));
    this.code = code;
    this.position = Position.of(token);
  }

  static StatementFault unsupported(Token token, String what, String remedy) {
    return new StatementFault(
        ErrorCode.NOT_SUPPORTED, token, "%s is not supported: %s", what, remedy);
  }

  TarnException toError() {
    return position.locate(new TarnException(code, this, "%s", getMessage()));
  }
}
