package dev.tarn.server.postgres.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.statement.ObjectName;
import dev.tarn.server.postgres.protocol.Link;
import dev.tarn.server.postgres.protocol.Message;
import dev.tarn.server.postgres.protocol.SqlState;
import dev.tarn.server.postgres.type.Constants;
import dev.tarn.server.postgres.type.RowFormat;
import dev.tarn.server.postgres.type.WireType;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Loads what a client sends for a {@code COPY}, all or none. The data is taken in whole first, so
 * that a slow client does not hold the table's writer.
 */
public final class CopyIn {
  private static final int SPOOL_BUFFER_BYTES = 64 << 10;

  private final Link link;
  private final Limits limits;

  /**
   * What a load may use.
   *
   * @param spoolBytes of temporary disk; zero for no limit
   * @param patience how long the client may pause; zero for ever
   */
  public record Limits(int longestRow, long spoolBytes, Duration patience) {}

  public CopyIn(Link link, Limits limits) {
    this.link = link;
    this.limits = limits;
  }

  public Result load(Session session, String sql, CopyStatement copy) {
    ObjectName table = requireNonNull(copy.table());
    List<ResultColumn> columns = session.insertTargets(table, copy.columns());
    try (FileChannel spool =
        FileChannel.open(
            Files.createTempFile("tarn-copy-", null),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE)) {
      copy.options().announce('G', columns.size(), link.replies());
      link.replies().send();
      receive(new BufferedOutputStream(Channels.newOutputStream(spool), SPOOL_BUFFER_BYTES));

      InputStream data = Channels.newInputStream(spool.position(0));
      // By name, in case the table was altered while the data came.
      List<String> names = columns.stream().map(ResultColumn::name).toList();
      return session.insert(sql, table, names, new ConstantRows(data, copy.options(), columns));
    } catch (IOException e) {
      throw TarnException.from(e);
    }
  }

  private void receive(OutputStream spool) throws IOException {
    long size = 0;
    while (true) {
      Message message = link.take(limits.patience(), false);
      message.checkAccepted();
      switch (message.type()) {
        case 'd' -> spool.write(message.rest());
        case 'c' -> {
          spool.flush();
          return;
        }
        case 'f' ->
            throw new TarnException(
                ErrorCode.CANCELLED,
                "The client ended the COPY (%s). No row was changed",
                message.string());
        case 'H', 'S' -> {}
        default ->
            throw SqlState.PROTOCOL_VIOLATION.failure("A COPY was interrupted by another message");
      }
      size += message.size();
      if (limits.spoolBytes() > 0 && size > limits.spoolBytes()) {
        throw new TarnException(
            ErrorCode.LIMIT_EXCEEDED,
            "A COPY may bring %,d bytes: split it, or raise server.query-spill",
            limits.spoolBytes());
      }
    }
  }

  /** The rows, with each cell as SQL. */
  private final class ConstantRows implements Iterator<List<String>> {
    private final List<ResultColumn> columns;
    private final List<WireType> types;
    private final boolean binary;
    private final CopyRows rows;
    private @Nullable List<byte @Nullable []> ahead;
    private long number;

    ConstantRows(InputStream data, CopyOptions options, List<ResultColumn> columns)
        throws IOException {
      this.columns = columns;
      this.types = RowFormat.typesOf(columns);
      this.binary = options.format() == CopyOptions.Format.BINARY;
      this.rows =
          binary
              ? new BinaryRows(data, limits.longestRow())
              : new DelimitedRows(data, options, columns, limits.longestRow());
      advance();
      if (!binary && options.hasHeader() && ahead != null) {
        if (options.matchesHeader()) {
          checkHeader(ahead);
        }
        advance();
      }
    }

    @Override
    public boolean hasNext() {
      return ahead != null;
    }

    @Override
    public List<String> next() {
      List<byte @Nullable []> cells = requireNonNull(ahead);
      List<String> constants = new ArrayList<>(cells.size());
      for (int i = 0; i < cells.size(); i++) {
        try {
          constants.add(
              cells.get(i) == null ? "NULL" : Constants.of(types.get(i), cells.get(i), binary));
        } catch (TarnException failure) {
          throw located(failure, ", column " + columns.get(i).name());
        }
      }
      advance();
      return constants;
    }

    private void advance() {
      number++;
      try {
        ahead = rows.next();
        if (ahead != null && ahead.size() != columns.size()) {
          throw SqlState.BAD_COPY_DATA.failure(
              "It has %d values for %d columns: check the FORMAT and the DELIMITER",
              ahead.size(), columns.size());
        }
      } catch (IOException | TarnException failure) {
        throw located(TarnException.from(failure), "");
      }
    }

    private void checkHeader(List<byte @Nullable []> header) {
      for (int i = 0; i < columns.size(); i++) {
        byte[] name = header.get(i);
        if (name == null || !Names.same(new String(name, UTF_8), columns.get(i).name())) {
          throw SqlState.BAD_COPY_DATA.failure(
              "Field %d of the header should be %s: list the columns in the file's order",
              i + 1, columns.get(i).name());
        }
      }
    }

    private TarnException located(TarnException failure, String column) {
      return new TarnException(
          failure.code(),
          failure,
          "Row %d of the data%s: %s. No row was changed",
          number,
          column,
          failure.getMessage());
    }
  }
}
