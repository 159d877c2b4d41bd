package dev.tarn.cli.sql;

import dev.tarn.cli.output.Format;
import dev.tarn.cli.output.ResultPrinter;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.parse.StatementSplitter;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;

/** Runs scripts statement by statement, and stops at the first failure. */
final class ScriptRunner {
  private final Session session;
  private final ResultPrinter printer;
  private final Format format;

  ScriptRunner(Session session, OutputStream out, Format format) {
    this.session = session;
    this.printer = new ResultPrinter(out);
    this.format = format;
  }

  void run(String script) {
    StatementSplitter.split(script).forEach(this::execute);
  }

  /** Runs each statement as soon as its line has arrived, so another program can converse. */
  void run(InputStream script, String name) {
    try {
      Reader reader = decode(script);
      StatementSplitter splitter = new StatementSplitter();
      StringBuilder lines = new StringBuilder();
      char[] chunk = new char[1 << 16];
      for (int length = reader.read(chunk); length >= 0; length = reader.read(chunk)) {
        String text = new String(chunk, 0, length);
        int end = text.lastIndexOf('\n') + 1;
        if (end > 0) {
          splitter.add(lines.append(text, 0, end).toString()).forEach(this::execute);
          lines.setLength(0);
        }
        lines.append(text, end, length);
      }
      splitter.add(lines.toString()).forEach(this::execute);
      splitter.finish().forEach(this::execute);
    } catch (CharacterCodingException failure) {
      throw new TarnException(
          ErrorCode.INVALID_INPUT, failure, "%s is not UTF-8 text: save it in that encoding", name);
    } catch (IOException failure) {
      throw new TarnException(
          ErrorCode.INVALID_INPUT, failure, "Cannot read %s: %s", name, failure.getMessage());
    } catch (TarnException failure) {
      throw new TarnException(failure.code(), failure, "%s, %s", name, failure.getMessage());
    }
  }

  private void execute(SourceText statement) {
    if (printer.isClosed()) {
      throw new TarnException(
          ErrorCode.CANCELLED,
          "line %d: standard output was closed, so the statements from here on did not run",
          statement.line());
    }
    try (Result result = session.execute(statement)) {
      if (result.hasRows()) {
        printer.print(result, format, session.timeZone());
      }
    }
  }

  /** UTF-8, or UTF-16 after its byte order mark, as Windows tools write it. */
  private static Reader decode(InputStream script) throws IOException {
    InputStream bytes = new BufferedInputStream(script);
    bytes.mark(1);
    Charset charset = bytes.read() >= 0xFE ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
    bytes.reset();
    return new InputStreamReader(bytes, charset.newDecoder());
  }
}
