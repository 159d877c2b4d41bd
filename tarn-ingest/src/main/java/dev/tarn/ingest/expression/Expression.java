package dev.tarn.ingest.expression;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.ingest.changelog.Change;
import dev.tarn.ingest.record.RecordException;
import jakarta.el.ELException;
import jakarta.el.ExpressionFactory;
import jakarta.el.ValueExpression;
import java.util.Map;
import org.apache.el.ExpressionFactoryImpl;
import org.jspecify.annotations.Nullable;

/** Text with {@code ${...}} parts in StreamSets' expression language. For one thread. */
public final class Expression {
  private static final int MAX_LENGTH = 10_000;

  private final String text;
  private final Sandbox sandbox;
  private final ValueExpression compiled;

  public Expression(String text, Map<String, String> parameters) {
    this.text = text;
    this.sandbox = new Sandbox(parameters);
    ExpressionFactory factory = new ExpressionFactoryImpl();
    try {
      if (text.length() > MAX_LENGTH) {
        throw new ELException("it is longer than " + MAX_LENGTH + " characters");
      }
      this.compiled = factory.createValueExpression(sandbox, text, Object.class);
    } catch (ELException | StackOverflowError e) {
      throw new TarnException(
          ErrorCode.INVALID_EXPRESSION, e, "Cannot read the expression %s: %s", text, reason(e));
    }
  }

  public static boolean isExpression(String text) {
    return text.contains("${");
  }

  public @Nullable Object evaluate(Change change) {
    RecordFunctions.CURRENT.set(change);
    try {
      return compiled.getValue(sandbox);
    } catch (ELException
        | IllegalArgumentException
        | ArithmeticException
        | ClassCastException
        | StackOverflowError e) {
      throw new RecordException(
          ErrorCode.INVALID_EXPRESSION, "Cannot evaluate %s: %s", text, reason(e));
    } finally {
      RecordFunctions.CURRENT.remove();
    }
  }

  @Override
  public String toString() {
    return text;
  }

  private static String reason(Throwable failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    return cause instanceof StackOverflowError
        ? "it nests too deeply"
        : String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
  }
}
